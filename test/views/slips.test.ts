import { expect, test } from "vitest";
import { commandLine, data, edited } from "./in-process.ts";

test("Terrane's own commands take flags after their arguments, and the peers' commands do not", async () => {
  const p = await edited(data("a"), 'variable "v" {}');
  expect(JSON.parse((await p.run("vars v -var v=given -json")).stdout).v.value).toBe("given");
  await p.run("state rm terraform_data.a");
  expect((await p.run("state restore 1 -auto-approve")).stdout).toContain("Stored.");
  expect((await p.run("output o -raw")).stderr).toContain("Flags go before the arguments.");
});

test.each(["terraform.tfstate", "main.tf", "prod.tfvars"])("plan -out does not overwrite %s", async (name) => {
  const p = await edited(data("a"), data("a"), { "prod.tfvars": "# kept\n" });
  const before = p.read(name);
  const { code, stderr } = await p.run(`plan -out=${name}`);
  expect([code, p.read(name)]).toEqual([1, before]);
  expect(stderr).toContain(`It would overwrite ${name}`);
});

test("plan -out overwrites an earlier plan, whatever its name", async () => {
  const p = commandLine({ "main.tf": data("a") });
  await p.run("plan -out=plan.tfstate");
  expect((await p.run("plan -out=plan.tfstate")).code).toBe(0);
});

test("a local workspace that was deleted by force comes back with the command that the warning gives", async () => {
  const p = commandLine({ "main.tf": data("a") });
  await p.run("apply -auto-approve", { env: { TF_WORKSPACE: "blue" } });
  const { stdout } = await p.run("workspace delete -force blue");
  expect((await p.run("workspace list")).stdout).not.toContain("blue");
  await p.run(/terrane (workspace new .*)/.exec(stdout)[1]);
  expect((await p.run("state list")).stdout).toBe("terraform_data.a\n");
});
