import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { project } from "../../../test/rig/project.ts";

const EVERY_RESOURCE = `
  resource "random_bytes" "a" { length = 4 }
  resource "random_id" "a" { byte_length = 4 }
  resource "random_integer" "a" {
    min = 1
    max = 9007199254740993
  }
  resource "random_password" "a" { length = 12 }
  resource "random_pet" "a" { keepers = { id = random_id.a.hex } }
  resource "random_shuffle" "a" { input = ["a", "b"] }
  resource "random_string" "a" { length = 12 }
  resource "random_uuid" "a" {}
  resource "random_uuid4" "a" {}
  resource "random_uuid7" "a" {}
  resource "time_static" "a" {}
  resource "time_offset" "a" { offset_days = 1 }
  resource "time_rotating" "a" { rotation_days = 1 }
  resource "time_sleep" "a" { create_duration = "1ms" }
  resource "null_resource" "a" { triggers = { at = time_static.a.rfc3339 } }
  resource "local_file" "a" {
    filename = "out/a"
    content  = random_pet.a.id
  }
  resource "local_sensitive_file" "a" {
    filename = "out/b"
    content  = random_password.a.result
  }
`;
const WITHOUT_MIRROR = { TF_CLI_CONFIG_FILE: undefined };

test("tofu and the real plugins take over from the embedded providers with an empty plan", async () => {
  const p = project({ "main.tf": EVERY_RESOURCE });
  expect((await p.terrane.apply("-no-color", WITHOUT_MIRROR)).stdout).toContain("17 added");
  expect(p.exists(".terraform.lock.hcl")).toBe(false);
  await p.tofu.ok("init");
  await p.tofu.planIsEmpty();
  await p.terrane.planIsEmpty();
});

test("the embedded providers take over from tofu with an empty plan, and destroy what it made", async () => {
  const p = project({ "main.tf": EVERY_RESOURCE });
  await p.tofu.ok("init");
  await p.tofu.apply();
  for (const name of [".terraform", ".terraform.lock.hcl"]) rmSync(p.at(name), { recursive: true });
  await p.terrane.planIsEmpty("", WITHOUT_MIRROR);
  expect((await p.terrane.apply("-destroy -no-color", WITHOUT_MIRROR)).stdout).toContain("17 destroyed");
  expect(p.list("out")).toEqual([]);
});
