// What an apply has made safe, and has asked of its provider, by the time that each step begins.
import { readFileSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { REAL_DISK } from "../../src/backends/local/disk.ts";
import { fail } from "../../src/diagnostics/diagnostic.ts";
import {
  defineAction,
  defineProvider,
  defineResource,
  defineSource,
  openProject,
  Shapes,
} from "../../src/library/index.ts";
import { project } from "../rig/project.ts";

afterEach(() => vi.restoreAllMocks());

const name = { shape: Shapes.string, required: true };
const after = { shape: Shapes.string, optional: true };
const id = { shape: Shapes.string, computed: true };

/** `log` gets the provider's work and the entries of each sync of the journal. A sync that `refuses` accepts fails. */
function open(main, { refuses = () => false, onValidate } = {}) {
  const [log, validated] = [[], []];
  const note = (verb) => (object) => log.push(`${verb} ${object.name}`) && { id: object.name };
  const toy = defineProvider({
    resources: {
      toy_thing: defineResource({
        attributes: { name, after, id },
        validate(config) {
          validated.push(config.name);
          onValidate?.(config, dir);
        },
        create: note("create"),
        delete: note("delete"),
      }),
    },
    dataSources: { toy_thing: defineSource({ attributes: { name, id }, read: note("read") }) },
    actions: { toy_ring: defineAction({ attributes: { name }, invoke: note("ring") }) },
  });

  const { open: openFile } = REAL_DISK;
  vi.spyOn(REAL_DISK, "open").mockImplementation((path) => {
    const file = openFile(path);
    if (!path.endsWith(".journal")) return file;
    let written = "";
    return {
      ...file,
      write(bytes, position) {
        if (String(bytes).trim()) written = String(bytes);
        file.write(bytes, position);
      },
      async sync() {
        const entries = [...written.matchAll(/"kind":"(intent|result)","address":"toy_thing\.(\w+)"/g)];
        const group = entries.map(([, kind, object]) => `${kind} ${object}`).join(", ");
        written = "";
        if (refuses(group)) fail("Cannot sync a file", "The disk is full.");
        await file.sync();
        if (group) log.push(`synced ${group}`);
      },
    };
  });

  const { dir, env } = project({ "main.tf": main });
  const onEvent = ({ type, hook }) => type === "apply_complete" && log.push(`told ${hook.resource.resource_name}`);
  const terrane = openProject({ dir, env, providers: { toy } });
  return { log, validated, terrane, apply: (options) => terrane.apply({ onEvent, ...options }) };
}

const FIRST = 'resource "toy_thing" "a" { name = "a" }\n';
const second = (more = "") => `${FIRST}resource "toy_thing" "b" {\n name = "b"\n after = toy_thing.a.id\n ${more}\n}\n`;
const RINGS = "lifecycle {\n action_trigger {\n events = [before_create]\n actions = [action.toy_ring.bell]\n}\n}";
const FOLLOWERS = [
  ["create b", second()],
  ["read a", `${FIRST}data "toy_thing" "seen" { name = toy_thing.a.id }`],
  ["ring bell", `${second(RINGS)}action "toy_ring" "bell" {\n config { name = "bell" }\n}`],
];

test("a result shares its sync with the next intent, and is told only after it", async () => {
  const { log, apply } = open(second());
  const inTurn = (verb, first, next) => [
    `synced intent ${first}`,
    `${verb} ${first}`,
    `synced result ${first}, intent ${next}`,
    `told ${first}`,
    `${verb} ${next}`,
    `synced result ${next}`,
    `told ${next}`,
  ];
  await apply();
  expect(log.splice(0)).toEqual(inTurn("create", "a", "b"));
  await apply({ mode: "destroy" });
  expect(log).toEqual(inTurn("delete", "b", "a"));
});

test("a result is in the journal's file before what follows it is evaluated", async () => {
  const journals = [];
  const onValidate = (config, dir) =>
    config.after === "a" && journals.push(readFileSync(`${dir}/terraform.tfstate.journal`, "utf8"));
  await open(second(), { onValidate }).apply();
  expect(journals).toEqual([expect.stringContaining('"kind":"result","address":"toy_thing.a"')]);
});

test("mistakes in two connection blocks fail their own object alone", async () => {
  const { apply, terrane } = open(`${FIRST}
    terraform {
      required_providers { terraform = { source = "terraform.io/builtin/terraform" } }
    }
    resource "toy_thing" "b" {
      name = "b"
      connection { host = provider::terraform::decode_tfvars(self.id).host }
      provisioner "local-exec" {
        command = "true"
        connection {
          host = "127.0.0.1"
          port = tonumber(self.id)
        }
      }
    }`);
  await expect(apply()).rejects.toMatchObject({ diagnostics: [{ range: { start: { line: 8 } } }] });
  expect((await terrane.state()).objects.map(({ address }) => address)).toEqual(["toy_thing.a", "toy_thing.b"]);
});

test.each(FOLLOWERS)("%s waits until what it follows is on disk", async (work, main) => {
  const { log, apply } = open(main);
  await apply();
  expect(log.slice(3, 5)).toEqual(["told a", work]);
});

test.each(FOLLOWERS)("%s does not begin if what it follows cannot be recorded", async (_, main) => {
  const { log, apply, terrane } = open(main, { refuses: (group) => group.includes("result a") });
  await expect(apply()).rejects.toMatchObject({ diagnostics: [{ summary: "Cannot sync a file" }] });
  expect(log).toEqual(["synced intent a", "create a"]);
  expect((await terrane.state()).objects.map(({ address }) => address)).toEqual(["toy_thing.a"]);
});

test("applying validates again only what the plan did not wholly know", async () => {
  const { validated, apply } = open(second());
  await apply();
  // The blocks, their instances in the plan, and then b with a's id.
  expect(validated).toEqual(["a", "b", "a", "b", "b"]);
});

test("where slots are scarce, the longest chain goes first", async () => {
  const alone = 'resource "toy_thing" "_alone" {\n count = 3\n name = "alone"\n}\n';
  const third = 'resource "toy_thing" "c" {\n name = "c"\n after = toy_thing.b.id\n}\n';
  const { log, apply } = open(alone + second() + third);
  await apply({ parallelism: 1 });
  const created = log.filter((line) => line.startsWith("create")).map((line) => line.split(" ")[1]);
  expect(created.indexOf("b")).toBeLessThan(created.lastIndexOf("alone"));
});
