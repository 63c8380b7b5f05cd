// The run service on its embedded database, through its API alone. The tests build on each other.
import assert from "node:assert/strict";
import fs from "node:fs";
import { beforeAll, test } from "vitest";
import { listening, run, until } from "../rig/job.mjs";
import { freePort } from "../rig/listen.mjs";
import { project } from "../rig/project.ts";

const TOKEN = "an-admin-token-for-this-check-0123456789";
const PORT = await freePort();
const MAIN = `
variable "text" {}
variable "to" {}
resource "local_file" "f" {
  filename = var.to
  content  = var.text
}
output "text" { value = var.text }
`;

async function call(method, route, body, token = TOKEN) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(`http://127.0.0.1:${PORT}/v1${route}`, {
    method,
    headers,
    body: body && JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${response.status} from ${method} ${route}: ${text}`);
  return text && JSON.parse(text);
}

async function reaches(id, wanted) {
  const { status } = await until(`run ${id} rested`, async () => {
    const answer = await call("GET", `/runs/${id}`);
    return !["queued", "planning", "applying"].includes(answer.status) && answer;
  });
  assert.equal(status, wanted);
}

const repo = project({ "app/main.tf": MAIN });
const home = project();
const target = home.at("made.txt");
const flags = ["serve", `-listen=127.0.0.1:${PORT}`, `-data-dir=${home.at("data")}`];
const serve = () => listening(home.terrane.start(flags, { TERRANE_ADMIN_TOKEN: TOKEN }), PORT);
const define = (text) =>
  call("PUT", "/deployments/app", {
    source: { git: `file://${repo.dir}`, ref: "main", dir: "app" },
    variables: { text, to: target },
  });
const startRun = async (body) => (await call("POST", "/deployments/app/runs", body)).id;
let server;

beforeAll(() =>
  run(
    ["sh", "-c", "git init -qb main && git add -A && git -c user.name=t -c user.email=t@example.test commit -qm first"],
    { cwd: repo.dir },
  ),
);

test("it starts with nothing installed, and refuses a wrong token", async () => {
  server = await serve();
  await define("one");
  await assert.rejects(call("GET", "/deployments/app", undefined, "wrong"), /^Error: 401/);
});

test("an apply waits for approval, also across a kill", async () => {
  const id = await startRun({ kind: "apply" });
  await reaches(id, "awaiting-approval");
  assert(!fs.existsSync(target));
  server.kill();
  await server.done;
  server = await serve();
  await call("POST", `/runs/${id}/approve`, {});
  await reaches(id, "succeeded");
  assert.equal(fs.readFileSync(target, "utf8"), "one");
});

test("each apply is a revision, and the state is a plain state", async () => {
  await define("two");
  await reaches(await startRun({ kind: "apply", autoApprove: true }), "succeeded");
  assert.equal((await call("GET", "/deployments/app/revisions")).items.length, 2);
  assert.equal((await call("GET", "/deployments/app/state")).outputs.text.value, "two");
});

test("drift is reported and not repaired; destroy removes the file", async () => {
  fs.writeFileSync(target, "by hand");
  await reaches(await startRun({ kind: "drift" }), "succeeded");
  assert.equal((await call("GET", "/deployments/app")).drifted, true);
  assert.equal(fs.readFileSync(target, "utf8"), "by hand");
  await reaches(await startRun({ kind: "apply", autoApprove: true }), "succeeded");
  await reaches(await startRun({ kind: "destroy", autoApprove: true }), "succeeded");
  assert(!fs.existsSync(target));
});
