import { expect, test } from "vitest";
import { project } from "../rig/project.ts";
import { Tool } from "../rig/tool.ts";
import { pathWithTerrane } from "./on-path.ts";

const unit = (rest) => `
include "root" {
  path = find_in_parent_folders("root.hcl")
}
terraform {
  source = "../../module"
}
${rest}
`;

const FILES = {
  "module/main.tf": `
variable "name" { type = string }
variable "log" { type = string }
variable "parents" {
  type    = list(string)
  default = []
}
resource "terraform_data" "this" {
  input = { path = join("/", concat(var.parents, [var.name])), log = var.log }
  provisioner "local-exec" { command = "echo create \${self.input.path} >> \${self.input.log}" }
  provisioner "local-exec" {
    when    = destroy
    command = "echo destroy \${self.input.path} >> \${self.input.log}"
  }
}
output "path" { value = terraform_data.this.output.path }
`,
  "live/root.hcl": `
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "\${get_parent_terragrunt_dir()}/../states/\${path_relative_to_include()}.tfstate" }
}
inputs = { log = "\${get_parent_terragrunt_dir()}/../log" }
`,
  "live/network/terragrunt.hcl": unit('inputs = { name = "network" }'),
  "live/app/terragrunt.hcl": unit(`
dependency "network" {
  config_path  = "../network"
  mock_outputs = { path = "mocked" }
}
inputs = { name = "app", parents = [dependency.network.outputs.path] }`),
};

test("Terragrunt plans, applies and destroys units in the order of their dependencies", async () => {
  const p = project(FILES, { PATH: pathWithTerrane(), TG_TF_PATH: "terrane", TG_NON_INTERACTIVE: "true" });
  const terragrunt = new Tool("terragrunt", ["terragrunt"], p.at("live"), p.env);
  const plan = "run --all -- plan -detailed-exitcode";

  const first = await terragrunt.exits(2, plan);
  expect(first.output).toContain("Terrane has been successfully initialized");
  expect(first.output).toContain("mocked/app");
  await terragrunt.ok("run --all apply");
  await terragrunt.ok(plan);
  await terragrunt.ok("run --all destroy");
  expect(p.read("log")).toBe("create network\ncreate network/app\ndestroy network/app\ndestroy network\n");
  expect(JSON.parse(p.read("states/app.tfstate")).resources).toEqual([]);
});
