import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { until } from "../../../test/rig/job.mjs";
import { project } from "../../../test/rig/project.ts";
import { stateText } from "../../../test/state/sites.ts";

const LOGIN = `
  variable "token" { sensitive = true }
  resource "terraform_data" "login" { input = { user = "ada", token = var.token } }
  output "copy" { value = terraform_data.login.output }
  output "token" {
    value     = var.token
    sensitive = true
  }`;

test("history, diff, restore and secrets tell what happened, and show no secret", async () => {
  const { terrane } = project({ "main.tf": LOGIN });
  await terrane.apply("-var=token=c4n4ry-1");
  await terrane.apply("-var=token=c4n4ry-2");
  expect(await terrane.json("state history -json")).toMatchObject([
    { version: "2", serial: 2, resources: 1, command: "apply" },
    { version: "1", serial: 1 },
  ]);
  expect(await terrane.json("state secrets -json")).toEqual([
    { address: "terraform_data.login", path: "input.token" },
    { address: "terraform_data.login", path: "output.token" },
    { address: "output.token", path: "value" },
  ]);
  const diff = await terrane.ok("state diff 1");
  const declined = await terrane.fails("state restore 1", { TF_INPUT: "1" }, "no\n");
  await terrane.ok("state restore 1", { TF_INPUT: "1" }, "yes\n");
  for (const { output } of [diff, declined]) {
    expect(output).toMatch(/terraform_data.login differs[^]*~ token = \(sensitive value\)/);
    expect(output).not.toContain("c4n4ry");
  }
  expect(await terrane.json("state pull")).toMatchObject({ serial: 3, outputs: { token: { value: "c4n4ry-1" } } });
});

test("without a schema, a diff names attributes and shows no value", async () => {
  const old = stateText(["a.b"]).replace("terraform.io/builtin/terraform", "example.com/acme/a");
  const p = project({ "terraform.tfstate": old });
  await p.terrane.ok("state push -force -", {}, old.replace('"id":"a.b"', '"id":"c4n4ry"'));
  const { output } = await p.terrane.ok("state diff 1 2");
  expect(output).toContain("(in id)");
  expect(output).not.toContain("c4n4ry");
});

test("a plan warns of a clear state that git tracks", async () => {
  const p = project({ "main.tf": 'output "a" { value = 1 }' });
  const git = (...args) => execFileSync("git", args, { cwd: p.dir, env: p.env, stdio: "ignore" });
  git("init");
  expect((await p.terrane.apply()).output).not.toContain("git");
  git("add", "terraform.tfstate");
  expect((await p.terrane.ok("plan")).output).toContain("The state is tracked by git");
});

test("an object that was killed in its provisioner is recovered as tainted", async () => {
  const command = `${JSON.stringify(process.execPath)} -e "fs.writeFileSync('reached', ''); setTimeout(() => {}, 5000)"`;
  const provisioner = `provisioner "local-exec" { command = ${JSON.stringify(command)} }`;
  const p = project({ "main.tf": `resource "terraform_data" "a" {\n${provisioner}\n}` });
  const job = p.terrane.start("apply -auto-approve");
  await until("the provisioner began", () => p.exists("reached"), job);
  job.kill();
  await job.done;
  expect((await p.terrane.ok("plan")).output).toMatch(/Recovered[^]*terraform_data.a is tainted/);
});
