// Small runs leave code caches for users who have none of their own, as in a container whose home is thrown away.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

/** It has what most configurations have, since a cache holds only the functions that ran. */
const SAMPLE = {
  "main.tf": `
    terraform { required_version = ">= 1.0" }
    locals {
      names = toset(["a", "b"])
      tags  = merge({ size = 1 + 1 }, { for name in local.names : name => upper(name) if name != "" })
    }
    module "part" {
      source   = "./part"
      for_each = local.names
      settings = { name = "part-\${each.key}", tags = local.tags }
    }
    output "ids" { value = [for part in module.part : part.ids] }`,
  "part/main.tf": `
    variable "settings" {
      type = object({ name = string, tags = map(string), ports = optional(list(number), [80]) })
    }
    resource "terraform_data" "first" { input = var.settings }
    resource "terraform_data" "next" {
      count = length(var.settings.ports) > 0 ? 1 : 0
      input = try(terraform_data.first.output.ports[count.index], lookup(var.settings.tags, "port", null))
    }
    output "ids" { value = terraform_data.next[*].id }`,
};

const PLATFORM = `${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;

/** A provider that runs as a plugin, from the folder where `init` looks first. Windows cannot run it, being a script. */
const pluginSample = (outdir) => ({
  "plugin.tf": `
    terraform {
      required_providers {
        sample = { source = "example.com/terrane/sample", version = "~> 1.0" }
      }
    }
    provider "sample" { region = "north" }
    resource "sample_thing" "one" { name = "one" }`,
  "plugin.cjs": `
    const { defineProvider, defineResource, serveProvider, Shapes } = require(${JSON.stringify(path.join(outdir, "library.js"))});
    const text = { shape: Shapes.string, required: true };
    const sample_thing = defineResource({ attributes: { name: text }, create: () => ({}) });
    serveProvider(defineProvider({ attributes: { region: text }, resources: { sample_thing } }));`,
  [`terraform.d/plugins/example.com/terrane/sample/1.0.0/${PLATFORM}/terraform-provider-sample_v1.0.0`]:
    '#!/bin/sh\nexec "$NODE" plugin.cjs\n',
});

/** In this order, so that the plan has objects to read, update and replace. */
const COMMANDS = [
  ["version"],
  ["init"],
  ["apply", "-auto-approve"],
  ["plan", "-out=saved", '-replace=module.part["a"].terraform_data.first'],
  ["show", "-json", "saved"],
];

/** A run that fails leaves none, and those users' commands are only slower. */
export function writeCodeCaches(outdir) {
  const sample = fs.mkdtempSync(path.join(tmpdir(), "terrane-build-"));
  const caches = path.join(sample, "code");
  fs.mkdirSync(caches);
  const files = { ...SAMPLE, ...(process.platform !== "win32" && pluginSample(outdir)) };
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(sample, name)), { recursive: true });
    fs.writeFileSync(path.join(sample, name), text, { mode: 0o700 });
  }
  const options = { cwd: sample, env: { HOME: sample, TERRANE_CACHE_DIR: sample, NODE: process.execPath } };
  for (const args of COMMANDS) spawnSync(process.execPath, [path.join(outdir, "cli.js"), ...args], options);
  // Only now, since a command that finds a cache of the build's does not make its own at once.
  for (const name of fs.readdirSync(caches))
    fs.writeFileSync(path.join(outdir, name.replace(/-\w+/, "")), fs.readFileSync(path.join(caches, name)));
  fs.rmSync(sample, { recursive: true, force: true });
}
