import { expect, test } from "vitest";
import { signal, until } from "../rig/job.mjs";
import { listen } from "../rig/listen.mjs";
import { project } from "../rig/project.ts";
import { data } from "./in-process.ts";

/** An apply that has made one object, and is held up by the second: in its provisioner, unless `isHeld` says where. */
async function heldUp(settings = "", isHeld = (p) => p.exists("begun")) {
  const command = "touch begun; sleep 600";
  const slow = data(
    "slow",
    "depends_on = [terraform_data.done]",
    `provisioner "local-exec" { command = "${command}" }`,
  );
  const p = project({ "main.tf": settings + data("done") + slow + data("last", "depends_on = [terraform_data.slow]") });
  await p.terrane.ok("init");
  const job = p.terrane.start("apply -auto-approve");
  await until("it was held up", () => isHeld(p), job);
  return { p, job };
}

test.each(["SIGINT", "SIGTERM", "SIGHUP"])("%s starts nothing new, and saves what is done", async (name) => {
  const { p, job } = await heldUp();
  signal(job.pid, name);
  expect((await job.done).code).toBe(1);
  expect(JSON.parse(p.read("terraform.tfstate")).resources.map(({ name }) => name)).toEqual(["done", "slow"]);
});

test("a second interrupt leaves at once, and nothing is forgotten", async () => {
  // The first interrupt waits for the state to be stored, and this backend answers only its first write.
  let state, unanswered;
  const { url } = await listen(({ method, body }) => {
    if (method === "GET") return { status: state ? 200 : 404, body: state };
    if (state) return new Promise(() => (unanswered = String(body)));
    state = String(body);
    return { status: 200 };
  });
  const settings = `terraform {\n  backend "http" { address = "${url}/state" }\n}\n`;
  const { p, job } = await heldUp(settings, () => unanswered?.includes('"slow"'));
  signal(job.pid, "SIGINT");
  await until("the first notice", () => job.result.stderr.includes("Interrupt again"), job);
  signal(job.pid, "SIGINT");
  expect(await job.done).toMatchObject({ code: 1, stderr: expect.stringContaining("leaving at once") });
  expect((await p.terrane.ok("state list")).stdout).toBe("terraform_data.done\nterraform_data.slow\n");
});
