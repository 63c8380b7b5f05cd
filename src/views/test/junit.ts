import type { FileResult, RunResult } from "../../project/test/results.ts";
import { printable } from "../text/style.ts";
import { summarize } from "./summary.ts";

/** Control characters are not allowed in XML, even as references. */
function escaped(text: string): string {
  return printable(text).replace(/[&<>"']/g, (character) => `&#${character.codePointAt(0)};`);
}

export function junitXml(files: readonly FileResult[]): string {
  const suites = files.map((file) => {
    const { skipped, failed, errored } = summarize([file]).counts;
    const head = `<testsuite name="${escaped(file.name)}" tests="${file.runs.length}" skipped="${skipped}" failures="${failed}" errors="${errored}">`;
    return `  ${head}\n${file.runs.map((run) => testCase(file, run)).join("")}  </testsuite>\n`;
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites>\n${suites.join("")}</testsuites>\n`;
}

function testCase(file: FileResult, { name, status, diagnostics, elapsedMs }: RunResult): string {
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const text = errors.map(({ summary, detail, values = [] }) =>
    [summary, ...values.map((one) => `  ${one.traversal} ${one.statement}`), detail].join("\n"),
  );
  const element = status === "fail" ? "failure" : "error";
  const problem = `<${element} message="${escaped(errors[0]?.detail ?? "")}">${escaped(text.join("\n\n"))}</${element}>`;
  const inside = status === "pass" ? "" : status === "skip" ? "<skipped></skipped>" : problem;
  return `    <testcase name="${escaped(name)}" classname="${escaped(file.name)}" time="${(elapsedMs / 1000).toFixed(3)}">${inside}</testcase>\n`;
}
