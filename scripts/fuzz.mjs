// Fuzzes the parsers and the formatter: node scripts/fuzz.mjs [SECONDS] [SEED]
// Exits 1 with the smallest text found that crashes, hangs or breaks a rule in test/syntax/invariants.ts.
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { build } from "esbuild";

const HANG_MS = 10_000;
const seconds = Number(process.argv[2] ?? 60);
const seed = Number(process.argv[3] ?? Date.now() % 2 ** 31);

// The work runs in a thread of its own, so that this one can notice a hang and knows the text that caused it.
const WORK = `
  import { parentPort, workerData } from "node:worker_threads";
  import fc from "fast-check";
  import { damaged, jsonFile, nativeFile } from "./generate.ts";
  import { checkText } from "./invariants.ts";

  const texts = fc.oneof(nativeFile, damaged(nativeFile), damaged(nativeFile), damaged(jsonFile));
  const holds = fc.property(texts, (text) => {
    parentPort.postMessage(text);
    checkText(text);
  });
  for (let seed = workerData.seed; Date.now() < workerData.deadline; seed++) fc.assert(holds, { seed, numRuns: 1000 });
`;

const { outputFiles } = await build({
  stdin: { contents: WORK, resolveDir: fileURLToPath(new URL("../test/syntax", import.meta.url)) },
  bundle: true,
  platform: "node",
  write: false,
});

let latest;
let count = 0;
const watchdog = setTimeout(() => stop(`No answer in ${HANG_MS} ms for ${JSON.stringify(latest)}`), HANG_MS);

function stop(finding) {
  console.error(finding);
  process.exit(1);
}

new Worker(outputFiles[0].text, { eval: true, workerData: { seed, deadline: Date.now() + seconds * 1000 } })
  .on("message", (text) => {
    latest = text;
    count++;
    watchdog.refresh();
  })
  .on("error", stop)
  .on("exit", () => {
    clearTimeout(watchdog);
    console.log(`${count} texts from seed ${seed}: nothing found`);
  });
