// Workloads with the shapes of large public modules. They use no plugin, so all their time is the engine's.
import { range, sum } from "../arithmetic.mjs";
import { apply, lines, plan, project, validate } from "./steps.mjs";

const locals = {
  name: "locals",
  sizes: { small: 500, full: 3000 },
  build(n) {
    const local = (i) => `local${i} = {
      name  = "\${var.prefix}-${i}"
      depth = ${i ? `local.local${i >> 1}.depth + 1` : 0}
      tags  = merge(var.tags, { Name = format("%s-%d", var.prefix, ${i}) })
    }`;
    const result = sum(range(n).map((i) => 32 - Math.clz32(i)));
    return project(
      `variable "prefix" { default = "app" }
      variable "tags" { default = { team = "platform", stage = "test" } }
      locals {
        ${lines(n, local)}
      }
      output "result" { value = sum([${range(n).map((i) => `local.local${i}.depth`)}]) }`,
      [validate, plan("plan", {}, { result })],
    );
  },
};

const settingsType = `object({
  ${lines(40, (i) => `text${i} = optional(string${i % 2 ? `, "t${i}"` : ""})`)}
  ${lines(10, (i) => `group${i} = optional(object({ size = optional(number, ${i}), zones = optional(list(string), []) }), {})`)}
  rules = optional(list(object({ port = number, protocol = optional(string, "tcp"), note = optional(string) })), [])
})`;

const optionalTypes = {
  name: "optional-types",
  sizes: { small: 60, full: 300 },
  build: (n) =>
    project(
      `variable "pools" { type = map(${settingsType}) }
      module "pool" {
        source   = "./pool"
        for_each = var.pools
        settings = each.value
      }
      output "result" { value = sum([for pool in module.pool : pool.size]) }`,
      [validate, plan("plan", {}, { result: sum(range(n)) + 9 * n })],
      {
        "pool/main.tf": `variable "settings" { type = ${settingsType} }
          output "size" { value = var.settings.group0.size + var.settings.group9.size }\n`,
        "terraform.tfvars": `pools = {
          ${lines(n, (i) => `pool${i} = { text${i % 40} = "x", group0 = { size = ${i} }, rules = [{ port = ${i} }] }`)}
        }\n`,
      },
    ),
};

const tryLookup = {
  name: "try-lookup",
  sizes: { small: 100, full: 500 },
  build(n) {
    const argument = (
      i,
    ) => `option${i} = try(each.value.option${i}, each.value.extra[0].option${i}, var.defaults.option${i}, null)
      label${i} = lookup(each.value, "label${i}", lookup(var.defaults, "label${i}", can(each.value.extra) ? "" : "none"))`;
    return project(
      `variable "groups" { type = any }
      variable "defaults" {
        type    = any
        default = { option0 = 1, label1 = "default" }
      }
      resource "terraform_data" "group" {
        for_each = var.groups
        input = {
          ${lines(20, argument)}
        }
      }
      output "result" { value = sum([for group in terraform_data.group : group.input.option0]) }`,
      [plan("plan", { create: n }, { result: n + Math.ceil(n / 20) })],
      { "terraform.tfvars": `groups = {\n${lines(n, (i) => `group${i} = { option${i % 20} = 2 }`)}\n}\n` },
    );
  },
};

const wholeOutputs = {
  name: "whole-outputs",
  sizes: { small: 30, full: 100 },
  build: (n) =>
    project(
      `module "site" {
        source = "./site"
        count  = ${n}
        name   = "site-\${count.index}"
      }
      output "sites" { value = module.site }
      output "result" { value = length(flatten(module.site[*].servers)) }`,
      [apply(6 * n, { result: 5 * n }), plan("no-op plan", {})],
      {
        "site/main.tf": `variable "name" { type = string }
          resource "terraform_data" "network" { input = { name = var.name, zones = ["a", "b", "c"] } }
          resource "terraform_data" "server" {
            count = 5
            input = { name = "\${var.name}-\${count.index}", zones = terraform_data.network.output.zones }
          }
          output "network" { value = terraform_data.network }
          output "servers" { value = terraform_data.server }\n`,
      },
    ),
};

export const shapes = [locals, optionalTypes, tryLookup, wholeOutputs];
