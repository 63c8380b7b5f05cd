// Puts the same questions to an embedded provider and to the real plugin that it mirrors.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inspect, isDeepStrictEqual } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { EMBEDDED_PROVIDERS } from "../../src/providers/embedded/catalog.ts";
import { typeKey } from "../../src/values/type-relations.ts";
import { drive } from "./driver.ts";
import { installedPlugin, realFactory } from "./plugins.ts";

const KINDS = ["managed", "data", "ephemeral", "action"];
const show = (...parts) => inspect(parts, { depth: 5, breakLength: Infinity });

/** Also declares the test that their versions and schemas agree. Each twin works in a folder of its own. */
export function twinsOf(name) {
  const twins = { real: undefined, ours: undefined, same, resource };
  const embedded = EMBEDDED_PROVIDERS.get(`hashicorp/${name}`);

  beforeAll(async () => {
    twins.real = await open((dir) => realFactory(name, { dir }));
    twins.ours = await open((dir) => embedded.load({ dir, env: process.env }));
  });
  afterAll(() => Promise.all([twins.real?.close(), twins.ours?.close()]));

  test("has the plugin's version and schema", () => {
    expect(embedded.version).toBe(installedPlugin(name).version);
    expect(outline(twins.ours.schema)).toEqual(outline(twins.real.schema));
  });

  /** Expects one answer from both, and gives both whole. `random` has a pattern for each attribute that is by chance. */
  async function same(label, ask, random = {}) {
    for (;;) {
      const second = Math.floor(Date.now() / 1000);
      const [real, ours] = await Promise.all([ask(twins.real), ask(twins.ours)]);
      const [expected, actual] = [real, ours].map((answer) => comparable(answer, random));
      const clockMoved = second !== Math.floor(Date.now() / 1000);
      if (name === "time" && clockMoved && !isDeepStrictEqual(actual, expected)) continue;
      expect.soft(actual, `${show(label)} ${show(real?.errors, ours?.errors)}`).toEqual(expected);
      return { real, ours };
    }
  }

  /** Declares the tests of one type. Every valid configuration is planned as a change from every other. */
  function resource(type, { configs, random = {}, imports, planned = () => true }) {
    test(`${type} is validated, created, handed over and changed alike`, async () => {
      const valid = [];
      const made = [];
      for (const config of configs) {
        const { real } = await same(["validate", config], (it) => it.validate("managed", type, config));
        if (real.errors) continue;
        valid.push(config);
        await same(["plan", config], (it) => it.plan(type, null, config));
        if (show(config).includes("'?'")) continue;
        const created = await same(["create", config], (it) => it.create(type, config), random);
        if (created.real.errors) continue;
        made.push(created.real.value);
        await expectTakeOver(twins.ours, type, created.real.value, config);
        await expectTakeOver(twins.real, type, created.ours.value, config);
        await same(["read", config], (it) => it.read(type, created.real.value));
      }
      expect(made.length).toBeGreaterThan(1);
      for (const prior of made) {
        for (const config of valid) if (planned(config)) await sameChange(type, prior, config);
      }
      await same("delete", (it) => it.apply(type, made[0], null, null));
    });

    test(`${type} is imported alike`, async () => {
      for (const id of imports) {
        const hashes = { bcrypt_hash: random.bcrypt_hash };
        const { real } = await same(["import", id], (it) => it.import(type, id), hashes);
        if (!real.errors) await sameChange(type, real.value, configs[0]);
      }
    });
  }

  async function sameChange(type, prior, config) {
    const { real } = await same(["change", prior, config], async (it) => {
      const reply = await it.plan(type, prior, config);
      // An engine ignores a reason for replacement that does not change, and plans a replacement anew.
      const replace = reply.replace?.filter((path) => !isDeepStrictEqual(prior[path], reply.value[path]));
      return replace?.length ? { replace } : { ...reply, replace };
    });
    if (!real.value || isDeepStrictEqual(real.value, prior) || show(config).includes("'?'")) return;
    await same(["update", prior, config], (it) => it.apply(type, prior, real.value, config));
  }

  return twins;
}

async function open(makeFactory) {
  const dir = mkdtempSync(join(tmpdir(), "terrane-twin-"));
  const factory = await makeFactory(dir);
  const driver = await drive(factory);
  expect(await driver.configure()).toEqual({});
  return { ...driver, dir, close: () => factory.close().then(() => rmSync(dir, { recursive: true })) };
}

async function expectTakeOver(driver, type, state, config) {
  const { value } = await driver.upgrade(type, state);
  expect.soft(await driver.plan(type, value, config), show("take over", config)).toEqual({ value: state, replace: [] });
}

/** The wording of diagnostics is each provider's own. */
function comparable(answer, random) {
  if (answer?.errors) return "refused";
  if (!answer?.value && !answer?.warnings) return answer;
  const value = typeof answer.value === "object" ? { ...answer.value } : answer.value;
  for (const [name, pattern] of Object.entries(random)) {
    if (value?.[name] !== undefined && pattern?.test(String(value[name]))) value[name] = String(pattern);
  }
  return { ...answer, value, warnings: answer.warnings?.length };
}

/** All of a schema but its prose. */
function outline(schema) {
  const flags = ["required", "optional", "computed", "sensitive", "writeOnly", "deprecated"];
  const ofBlock = ({ attributes, blocks, deprecated }) => ({
    attributes: [...attributes].map(([name, one]) => [name, typeKey(one.type), ...flags.filter((flag) => one[flag])]),
    blocks: [...blocks.keys()],
    deprecated: Boolean(deprecated),
  });
  const ofType = (kind, type) => {
    const { version, block, identity } = schema.resource(kind, type);
    return { kind, type, version, identity, ...ofBlock(block) };
  };
  return {
    provider: ofBlock(schema.provider),
    types: KINDS.flatMap((kind) => schema.typeNames(kind).map((type) => ofType(kind, type))),
    functions: [...schema.functions].map(([name, { params, variadic, returns }]) => ({
      name,
      params: params.map((one) => [one.name, typeKey(one.type), Boolean(one.allowNull), Boolean(one.allowUnknown)]),
      variadic,
      returns: typeKey(returns),
    })),
  };
}
