// Edits of configurations, chosen for the variety of the plans that they lead to.

/** An expression before and after. */
const VALUES = {
  string: ['"a"', '"b"'],
  escapes: ['"tab\\t \\"q\\" \\\\ <&> é 😀"', '"\\u0001 $${x} \\u00a0"'],
  number: ["1", "1.5e30"],
  fraction: ["0.1", "1/3"],
  bool: ["true", "false"],
  to_null: ['"a"', "null"],
  from_null: ["null", "[1]"],
  to_empty: ['"a"', '""'],
  from_empty: ['""', '"a"'],
  retyped: ['"1"', "1"],
  reshaped: ["[1]", "{ a = 1 }"],
  flattened: ["{ a = [1] }", '{ a = "x" }'],
  list: ["tolist([1, 2, 3, 4, 5, 6, 7, 8])", "tolist([1, 2, 3, 9, 5, 6, 7, 8, 10])"],
  list_shorter: ['tolist(["a", "b", "c", "d", "e"])', 'tolist(["a", "b", "d", "e"])'],
  list_reversed: ['tolist(["a", "b", "c"])', 'tolist(["c", "b", "a"])'],
  list_emptied: ['tolist(["a"])', 'slice(tolist(["a"]), 0, 0)'],
  list_nulls: ['["a", null]', '[null, "b", null]'],
  tuple: ['[1, "a", true]', '[1, "b", true, []]'],
  objects: ["[{ a = 1, b = 2 }, { a = 3, b = 4 }]", "[{ a = 1, b = 5 }, { a = 3, b = 4 }, { a = 6, b = 7 }]"],

  lists: ["[[1, 2], [3]]", "[[1, 4], [3]]"],
  set: ['toset(["a", "b", "c"])', 'toset(["b", "c", "d"])'],
  map: ['tomap({ a = "1", "b c" = "2", long_name = "3" })', 'tomap({ a = "1", "b c" = "4", d = "5" })'],
  object: [
    '{ id = "i", name = "n", tags = { a = 1 }, x = 1, y = 2 }',
    '{ id = "i", name = "n", tags = { a = 1 }, x = 3, y = 2 }',
  ],
  odd_keys: ['{ "a b" = 1, "1" = 2, "" = 3 }', '{ "a b" = 2, "1" = 2, "x.y" = 3 }'],
  null_members: ["{ a = null, b = 1, c = null }", "{ a = 1, b = null, c = null, d = null }"],
  empties: ["{ a = [], b = {}, c = 1 }", "{ a = {}, d = [], e = {} }"],
  lines: ['"one\\ntwo\\nthree\\n"', '"one\\n2\\nthree\\nfour\\n"'],
  to_lines: ['"one"', '"one\\ntwo"'],
  indented_lines: ['"  a\\n\\n  b\\n"', '"  a\\n\\n   b\\n"'],

  lines_inside: ['{ a = "x\\ny", b = ["p\\nq"] }', '{ c = "x\\ny", b = ["p\\nr"] }'],
  json: [
    'jsonencode({ a = 1, b = [1, 2], c = { d = "x" }, e = null })',
    'jsonencode({ a = 1, b = [1, 3], c = { f = "x" }, e = 1 })',
  ],
  json_list: ["jsonencode([{ a = 1 }, 2])", "jsonencode([{ a = 2 }, 2, null])"],
  json_spaces: ['"{\\"a\\": [1]}"', '"{\\"a\\":[1]}"'],
  json_empty: ['"{}"', '"[]"'],
  to_json: ['"plain"', "jsonencode({ a = 1 })"],
  from_json: ["jsonencode({ a = 1 })", '"{broken"'],
  unknown: ['"a"', "terraform_data.fresh.id"],
  unknown_object: ["{ a = 1 }", "terraform_data.fresh.output"],
  unknown_inside: [
    '{ a = "x", b = ["y", "z"] }',
    '{ a = terraform_data.fresh.id, b = ["y", terraform_data.fresh.id] }',
  ],
  unknown_in_set: ['toset(["a", "b"])', 'toset(["a", terraform_data.fresh.id])'],
};

const SECRETS = {
  secret: ['sensitive("one")', 'sensitive("two")'],
  secret_member: ['{ a = sensitive("one"), b = 1 }', '{ a = sensitive("two"), b = 1 }'],
  secret_kept: ['{ a = sensitive("one"), b = 1 }', '{ a = sensitive("one"), b = 2 }'],
  secret_element: ['["a", sensitive("one")]', '["a", sensitive("two"), "c"]'],
};

const each = (table, side, block) =>
  Object.entries(table)
    .map(([name, sides]) => block(name, sides[side]))
    .join("\n");
const data = (argument) => (name, value) => `resource "terraform_data" "${name}" { ${argument} = ${value} }`;
const output = (name, value) => `output "${name}" { value = ${value} }`;
const FRESH = '\nresource "terraform_data" "fresh" { input = 1 }\n';
const edit = (table, block) => ({ before: each(table, 0, block), after: each(table, 1, block) + FRESH });

const CHILD = `variable "v" { default = "d" }
resource "terraform_data" "inner" { input = var.v }
output "o" { value = terraform_data.inner.output }
`;

const AWS = `provider "aws" {
  region                      = "eu-west-1"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
  max_retries                 = 1
}
`;

const aws = (n) => `${AWS}
resource "aws_security_group" "a" {
  name = "group"
  tags = { Name = "a", Round = "${n}" }
  ingress {
    from_port   = 8${n}
    to_port     = 90
    protocol    = "tcp"
    cidr_blocks = ["192.0.2.0/24"]
  }
  timeouts { create = "${n}m" }
}
resource "aws_ecr_repository" "a" {
  name = "repository"
  encryption_configuration { encryption_type = "${n > 1 ? "KMS" : "AES256"}" }
  image_scanning_configuration { scan_on_push = true }
}
resource "aws_lb_listener" "a" {
  load_balancer_arn = "arn:aws:elasticloadbalancing:eu-west-1:123456789012:loadbalancer/app/a/1"
  default_action {
    type = "fixed-response"
    fixed_response {
      content_type = "text/plain"
      status_code  = "40${n}"
    }
  }
}
resource "aws_iam_policy" "a" {
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = ["s3:Get${n}", "s3:List"], Resource = "*" }] })
}
resource "aws_ssm_parameter" "a" {
  name             = "p"
  type             = "SecureString"
  value_wo         = "hidden"
  value_wo_version = ${n}
}
`;

const tls = (n) => `resource "tls_private_key" "a" { algorithm = "ED25519" }
resource "tls_self_signed_cert" "a" {
  private_key_pem       = tls_private_key.a.private_key_pem
  validity_period_hours = 1000
  allowed_uses          = ["server_auth"]
  subject { common_name = "host${n}" }
}
resource "archive_file" "a" {
  type        = "zip"
  output_path = "a.zip"
  source {
    filename = "kept"
    content  = "same"
  }
  source {
    filename = "edited"
    content  = "${n}"
  }
}
resource "random_password" "a" { length = 1${n} }
resource "local_file" "a" {
  filename = "a.txt"
  content  = "a\\n${n}\\n"
}
data "local_file" "a" { filename = local_file.a.filename }
`;

const helm = (n) => `resource "helm_release" "a" {
  name       = "a"
  chart      = "./chart"
  set        = [{ name = "a", value = "1" }, { name = "b", value = "${n}" }${n > 1 ? ', { name = "c", value = "3" }' : ""}]
  postrender = { binary_path = "cat", args = ["${n}"] }
}
`;

/**
 * Where `pretend` is set, nothing can really be made here, and the state is made up from the first plan. Where
 * `causeIsUnmarked` is, OpenTofu fails to say which attribute forces the replacement.
 */
export const SHAPES = {
  updates: edit(VALUES, data("input")),
  replacements: { ...edit({ ...VALUES, ...SECRETS }, data("triggers_replace")), causeIsUnmarked: true },
  outputs: edit(VALUES, output),
  "life cycle": {
    files: { "child/main.tf": CHILD },
    flags: "-replace=terraform_data.asked",
    causeIsUnmarked: true,
    before: `resource "terraform_data" "gone" {}
resource "terraform_data" "counted" { count = 2 }
resource "terraform_data" "keyed" { for_each = toset(["a", "b"]) }
resource "terraform_data" "repeated" {}
resource "terraform_data" "old" { input = 1 }
resource "terraform_data" "old_edited" { input = 1 }
resource "terraform_data" "asked" {}
resource "terraform_data" "first" { triggers_replace = 1 }
resource "terraform_data" "follower" {}
resource "terraform_data" "forgotten" { input = "f" }
module "gone" { source = "./child" }
module "kept" {
  source   = "./child"
  for_each = toset(["x"])
}
output "gone" { value = 1 }
output "secret" {
  value     = "one"
  sensitive = true
}`,
    after: `variable "size" {
  type    = number
  default = 1
  validation {
    condition     = var.size > 0
    error_message = "Too small."
  }
}
resource "terraform_data" "counted" { count = var.size }
resource "terraform_data" "keyed" { for_each = toset(["a"]) }
resource "terraform_data" "repeated" { for_each = toset(["a"]) }
resource "terraform_data" "new" { input = 1 }
resource "terraform_data" "new_edited" { input = 2 }
resource "terraform_data" "asked" { depends_on = [module.kept] }
resource "terraform_data" "first" {
  triggers_replace = 2
  lifecycle { create_before_destroy = true }
}
resource "terraform_data" "follower" {
  lifecycle {
    replace_triggered_by = [terraform_data.first]
    postcondition {
      condition     = self.id != ""
      error_message = "No id."
    }
  }
  provisioner "local-exec" { command = "echo \${self.id}" }
}
resource "terraform_data" "imported" {}
import {
  to = terraform_data.imported
  id = "known"
}
moved {
  from = terraform_data.old
  to   = terraform_data.new
}
moved {
  from = terraform_data.old_edited
  to   = terraform_data.new_edited
}
removed {
  from = terraform_data.forgotten
  lifecycle { destroy = false }
}
module "kept" {
  source   = "./child"
  for_each = toset(["x"])
  v        = each.key
}
check "fine" {
  assert {
    condition     = var.size == 1
    error_message = "Not one."
  }
}
output "inner" { value = module.kept["x"].o }
output "secret" {
  value     = "two"
  sensitive = true
}`,
  },
  "blocks and sensitive attributes": { before: tls(1), after: tls(2) },
  "the legacy SDK": { pretend: true, before: aws(1), after: aws(2) },
  "nested attributes": {
    pretend: true,
    files: { "chart/Chart.yaml": "apiVersion: v2\nname: a\nversion: 1.0.0\n" },
    before: helm(1),
    after: helm(2),
  },
};
