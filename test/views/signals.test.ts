import { expect, test } from "vitest";
import { signal, until } from "../rig/job.mjs";
import { project } from "../rig/project.ts";
import { data } from "./in-process.ts";

/** An apply that has made one object, and is held up by the second until the file "go" exists. */
async function heldUp(prelude) {
  const command = `${prelude} touch begun; until test -e go; do sleep 0.1; done`;
  const slow = data(
    "slow",
    "depends_on = [terraform_data.done]",
    `provisioner "local-exec" { command = "${command}" }`,
  );
  const p = project({ "main.tf": data("done") + slow + data("last", "depends_on = [terraform_data.slow]") });
  const job = p.terrane.start("apply -auto-approve");
  await until("the provisioner", () => p.exists("begun"), job);
  return { p, job };
}

test.each(["SIGINT", "SIGTERM", "SIGHUP"])("%s starts nothing new, and saves what is done", async (name) => {
  const { p, job } = await heldUp("");
  signal(job.pid, name);
  expect((await job.done).code).toBe(1);
  expect(JSON.parse(p.read("terraform.tfstate")).resources.map(({ name }) => name)).toEqual(["done", "slow"]);
});

test("a second interrupt leaves at once, and nothing is forgotten", async () => {
  const { p, job } = await heldUp("trap '' INT TERM;");
  signal(job.pid, "SIGINT");
  await until("the first notice", () => job.result.stderr.includes("Interrupt again"), job);
  signal(job.pid, "SIGINT");
  expect(await job.done).toMatchObject({ code: 1, stderr: expect.stringContaining("leaving at once") });
  p.write({ go: "" });
  expect((await p.terrane.ok("state list")).stdout).toContain("terraform_data.done");
});
