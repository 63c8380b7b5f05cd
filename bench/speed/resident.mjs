// Terrane with all of its start-up taken away: one process that has loaded and optimised its code runs every command.
// The command that the benchmark starts is a Node that only passes its arguments on, and prints what comes back.
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { Folder } from "../../test/rig/folder.mjs";
import { start, until } from "../../test/rig/job.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const SERVER = `
import { createServer } from "node:net";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { dispatch } from "./src/cli/dispatch.ts";
import { Terminal } from "./src/cli/terminal.ts";

createServer({ allowHalfOpen: true }, async (socket) => {
  const { args, cwd, env } = JSON.parse(await text(socket.pipe(new PassThrough())));
  const [stdout, stderr, stop] = [new PassThrough(), new PassThrough(), new AbortController()];
  const printed = Promise.all([text(stdout), text(stderr)]);
  const terminal = new Terminal({ stdin: new PassThrough().end(), stdout, stderr }, stop);
  const code = await dispatch(args, { cwd, env, terminal, signal: stop.signal });
  await terminal.drain();
  stdout.end();
  stderr.end();
  socket.end(JSON.stringify([code, ...(await printed)]));
}).listen("socket");`;

const CLIENT = `
const socket = require("node:net").connect(__dirname + "/socket");
socket.end(JSON.stringify({ args: process.argv.slice(2), cwd: process.cwd(), env: process.env }));
const chunks = [];
socket.on("data", (chunk) => chunks.push(chunk));
socket.on("end", () => {
  const [code, ...printed] = JSON.parse(Buffer.concat(chunks));
  printed.forEach((text, index) => require("node:fs").writeFileSync(index + 1, text));
  process.exit(code);
});`;

/** Gives the command. The process ends with the benchmark. */
export async function startResident() {
  const folder = new Folder({ "client.cjs": CLIENT });
  buildSync({
    stdin: { contents: SERVER, resolveDir: ROOT },
    outfile: folder.at("server.cjs"),
    bundle: true,
    platform: "node",
    target: "node20",
    supported: { "dynamic-import": false },
    packages: "external",
    external: ["*?browser", "*?node"],
    logLevel: "error",
  });
  start([process.execPath, "server.cjs"], { cwd: folder.dir, env: { NODE_PATH: `${ROOT}/node_modules` } });
  await until("the resident process listened", () => folder.exists("socket"));
  return [process.execPath, folder.at("client.cjs")];
}
