// A plan hides the echoes of objects that it has no change for: data sources, and what a target leaves out.
import { expect, test } from "vitest";
import { commandLine } from "../views/in-process.ts";

const variable = (secret) => `variable "secret" {\n default = "${secret}"\n sensitive = true\n}\n`;
const FROM_DATA = `
data "null_data_source" "echo" { inputs = { a = var.secret } }
resource "terraform_data" "user" { input = data.null_data_source.echo.outputs.a }
output "url" { value = "pg://ada:\${data.null_data_source.echo.outputs.a}@db" }`;

async function shown(p, line) {
  const { code, stdout, stderr } = await p.run(line);
  expect(code, stderr).toBe(0);
  expect(stdout + stderr, line).not.toContain("c4n4ry");
  return stdout;
}

async function expectPlanToHide(p, flags = "") {
  expect(await shown(p, `plan -out=saved ${flags}`)).toContain("(sensitive value)");
  await shown(p, `plan -json ${flags}`);
  for (const view of ["", "-markdown", "-html"]) await shown(p, `show ${view} saved`);
}

test("a data source's echo is hidden when it is new, when it is changed, and when the source is gone", async () => {
  const p = commandLine({ "main.tf": variable("c4n4ry-first") + FROM_DATA });
  await expectPlanToHide(p);
  await shown(p, "apply -auto-approve");
  p.write({ "main.tf": variable("c4n4ry-second") + FROM_DATA });
  await expectPlanToHide(p);
  p.write({ "main.tf": "# Nothing is left." });
  await expectPlanToHide(p);
  await shown(p, "destroy -auto-approve");
});

test("so is that of an object outside the target", async () => {
  const p = commandLine({
    "main.tf": `${variable("c4n4ry-first")}
resource "terraform_data" "echo" { input = var.secret }
resource "terraform_data" "user" { input = terraform_data.echo.output }`,
  });
  await shown(p, "apply -auto-approve");
  await expectPlanToHide(p, "-destroy -target=terraform_data.user");
});
