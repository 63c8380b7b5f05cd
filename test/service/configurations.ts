import { Folder } from "../rig/folder.mjs";
import { until } from "../rig/job.mjs";

export const ECHO = `
variable "text" { default = "one" }
resource "terraform_data" "a" { input = var.text }
output "text" { value = var.text }
`;

/** Three steps in a row. The second notes its start and its environment, and then waits at a gate. */
export class GatedApply extends Folder {
  main = `
resource "terraform_data" "first" {}
resource "terraform_data" "second" {
  input = terraform_data.first.id
  provisioner "local-exec" {
    command = <<-EOT
      cd ${this.dir}; env > env; echo $PPID > pid; echo started >> starts
      until [ -e open ] || [ ! -e starts ]; do sleep 0.05; done
    EOT
  }
}
resource "terraform_data" "third" { input = terraform_data.second.id }
`;

  reached() {
    return until("the apply reached its gate", () => this.read("starts"));
  }

  open() {
    this.write({ open: "" });
  }

  /** Of the run's process, which leads its group. */
  get pid() {
    return Number(this.read("pid"));
  }
}
