// Takes a provider through an object's life as an engine would, in plain values: "?" is unknown, and nulls are left out.
import { Values } from "../../src/values/construct.ts";
import { convert } from "../../src/values/convert.ts";
import { parseJson } from "../../src/values/json.ts";
import { valueToJson } from "../../src/values/json-codec.ts";
import { formatNumber, parseNumber } from "../../src/values/number.ts";
import { formatPath } from "../../src/values/path.ts";
import { coerce, emptyValue, impliedType } from "../../src/values/schema-values.ts";

export function toValue(plain) {
  if (plain === "?") return Values.dynamicUnknown;
  if (plain === null) return Values.dynamicNull;
  if (typeof plain === "string") return Values.string(plain);
  if (typeof plain === "boolean") return Values.bool(plain);
  if (typeof plain !== "object") return Values.number(parseNumber(String(plain)));
  if (Array.isArray(plain)) return Values.tuple(plain.map(toValue));
  return Values.object(new Map(Object.entries(plain).map(([name, item]) => [name, toValue(item)])));
}

export function toPlain(value) {
  if (value.kind === "unknown") return "?";
  if (value.kind === "null") return null;
  if (value.kind === "number") return typeof value.value === "number" ? value.value : bigNumber(value.value);
  if (value.items) return value.items.map(toPlain);
  if (!value.entries) return value.value;
  const shown = [...value.entries].filter(([, item]) => value.kind === "map" || item.kind !== "null");
  return Object.fromEntries(shown.map(([name, item]) => [name, toPlain(item)]));
}

function bigNumber(number) {
  const text = formatNumber(number);
  return /^-?\d+$/.test(text) ? BigInt(text) : Number(text);
}

export async function drive(factory) {
  const schema = await factory.schema();
  const provider = factory.start();
  const blockOf = (kind, type) => schema.resource(kind, type).block;
  const valueOf = (kind, type, plain) => {
    const block = blockOf(kind, type);
    return plain === null ? Values.null(impliedType(block)) : coerce(toValue(plain), block);
  };

  function change(type, prior, next, config) {
    const [before, after, configured] = [prior, next, config].map((plain) => valueOf("managed", type, plain));
    return { prior: { value: before }, next: { value: after }, config: configured };
  }

  function proposed(type, prior, config) {
    const { attributes } = blockOf("managed", type);
    const computed = Object.entries(prior ?? {}).filter(([name]) => attributes.get(name).computed);
    return config && { ...Object.fromEntries(computed), ...config };
  }

  const driver = {
    provider,
    schema,
    async configure(config) {
      const value = config ? coerce(toValue(config), schema.provider) : emptyValue(schema.provider);
      return outcome(await provider.configure(value));
    },
    validate: async (kind, type, config) => outcome(await provider.validate(kind, type, valueOf(kind, type, config))),
    async plan(type, prior, config) {
      const reply = await provider.plan(type, change(type, prior, proposed(type, prior, config), config));
      const result = outcome(reply);
      return result.errors || !prior ? result : { ...result, replace: reply.requiresReplace.map(pathText).sort() };
    },
    apply: async (type, prior, planned, config) =>
      outcome(await provider.apply(type, change(type, prior, planned, config))),
    async create(type, config) {
      const planned = await driver.plan(type, null, config);
      return planned.errors ? planned : driver.apply(type, null, planned.value, config);
    },
    read: async (type, state) => outcome(await provider.read(type, { value: valueOf("managed", type, state) })),
    async upgrade(type, state, version) {
      const json =
        version === undefined ? valueToJson(valueOf("managed", type, state)) : parseJson(JSON.stringify(state));
      return outcome(
        await provider.upgrade(type, { json, version: version ?? schema.resource("managed", type).version }),
      );
    },
    async import(type, id) {
      const { diagnostics, objects } = await provider.import(type, { id });
      return outcome({ diagnostics, value: objects[0]?.value });
    },
    data: async (type, config) => outcome(await provider.readData(type, valueOf("data", type, config))),
    open: async (type, config) => outcome(await provider.openEphemeral(type, valueOf("ephemeral", type, config))),
    planAction: async (type, config) => outcome(await provider.planAction(type, valueOf("action", type, config))),
    async invoke(type, config) {
      const progress = [];
      const reply = await provider.invokeAction(type, valueOf("action", type, config), (text) => progress.push(text));
      return { ...outcome(reply), progress };
    },
    async call(name, ...args) {
      const { params } = schema.functions.get(name);
      const values = args.map((arg, i) => convert(toValue(arg), params[i].type));
      const reply = await provider.callFunction(name, values);
      return reply.value ? { value: toPlain(reply.value) } : { errors: [reply.error] };
    },
  };
  return driver;
}

const pathText = (path) => formatPath(path).replace(/^\./, "");

function outcome({ diagnostics, value }) {
  const said = (wanted) =>
    diagnostics
      .filter(({ severity }) => severity === wanted)
      .map(({ summary, detail, path }) => `${path ? `${pathText(path)}: ` : ""}${summary}: ${detail}`);
  const [errors, warnings] = [said("error"), said("warning")];
  if (errors.length > 0) return { errors };
  return { ...(value && { value: toPlain(value) }), ...(warnings.length > 0 && { warnings }) };
}
