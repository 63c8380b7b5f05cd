import { type FileResult, gravest, type TestStatus } from "../../project/test/results.ts";

export function summarize(files: readonly FileResult[]) {
  const runs = files.flatMap((file) => file.runs);
  const count = (wanted: TestStatus) => runs.filter(({ status }) => status === wanted).length;
  const [passed, failed, errored, skipped] = [count("pass"), count("fail"), count("error"), count("skip")];
  const status = gravest(files.map((file) => file.status));
  const isSuccess = status === "pass" || status === "skip";
  const tally = `${passed} passed, ${failed + errored} failed${skipped > 0 ? `, ${skipped} skipped` : ""}.`;
  return {
    counts: { status, passed, failed, errored, skipped },
    isSuccess,
    verdict: isSuccess ? "Success!" : "Failure!",
    tally,
  };
}

/** People are told of an error and of a failed assertion alike. */
export function statusWord(status: TestStatus): string {
  return status === "error" ? "fail" : status;
}
