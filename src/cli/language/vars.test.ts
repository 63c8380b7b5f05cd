import { expect, test } from "vitest";
import { project } from "../../../test/rig/project.ts";

const MAIN = `variable "size" {
  type     = number
  default  = 1
  nullable = false
}
variable "token" { sensitive = true }
`;

test("shows the value that wins, then those that it overrode, and the default last", async () => {
  const p = project({ "main.tf": MAIN, "terraform.tfvars": "\nsize = 3\n" }, { TF_VAR_size: "two" });
  expect(await p.terrane.json("vars -json -var size=4")).toEqual({
    size: {
      value: 4,
      type: "number",
      source: "-var",
      overridden: [
        { value: 3, source: "terraform.tfvars:2" },
        { value: null, source: "TF_VAR_size", invalid: true },
        { value: 1, source: "default (main.tf:1)" },
      ],
    },
    token: { value: null, type: "dynamic", source: "not set", overridden: [] },
  });
});

test("a null gives way to the default of a variable that is not nullable", async () => {
  const p = project({ "main.tf": MAIN, "terraform.tfvars": "size = null" });
  expect((await p.terrane.ok("vars size")).stdout).toBe(
    "size = 1\n  type       number\n  from       default (main.tf:1)\n  overrides  null from terraform.tfvars:1\n",
  );
});

test.each(["vars", "vars -json"])("%s shows nothing of a secret, not even its keys", async (command) => {
  const p = project({ "main.tf": MAIN, "terraform.tfvars": "token = { c4n4ry = 1 }" }, { TF_VAR_token: "c4n4ry" });
  const { output } = await p.terrane.ok(command);
  expect(output).toContain("TF_VAR_token");
  expect(output).not.toContain("c4n4ry");
});

test("points out names and files that look meant, but are not used", async () => {
  const files = { "prod.tfvars": "", "test.tfvars": "", "terraform.tfvar": "", "terraform.tfvars.example": "" };
  const p = project({ "main.tf": MAIN, ...files }, { TF_VAR_SIZE: "1", TF_VARS_token: "c4n4ry" });
  const warnings = (await p.terrane.ok("vars -var-file=./test.tfvars")).stderr.replace(/\s+/g, " ");
  for (const hint of ["name it TF_VAR_size", "name it TF_VAR_token", "=prod.tfvars", 'mean "terraform.tfvars"']) {
    expect(warnings).toContain(hint);
  }
  expect(warnings).not.toMatch(/test\.tfvars|example|c4n4ry/);
});

test("a value that would stop a plan is exit 1, and so is an unknown name", async () => {
  const p = project({ "main.tf": MAIN });
  expect((await p.terrane.fails("vars -var size=big")).stdout).toContain("size = (invalid value)");
  expect((await p.terrane.fails("vars sise")).stderr).toContain('"size"?');
});
