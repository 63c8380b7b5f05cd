// Puts a test file's providers, mocks and overrides in the place of a configuration's own.
import { parseInstanceAddress } from "../../addresses/parse.ts";
import { formatDeclaration, formatModulePath, type InstanceAddress } from "../../addresses/resource.ts";
import { formatTarget, targetContains } from "../../addresses/target.ts";
import { providerKey } from "../../config/blocks/meta-arguments.ts";
import { modulesOf } from "../../config/files.ts";
import type { Config, Module, ProviderBlock } from "../../config/model.ts";
import type { MockValues, Override, TestFile, TestProvider, TestRun } from "../../config/tests/model.ts";
import { fail, type Report, warning } from "../../diagnostics/diagnostic.ts";
import type { Range } from "../../diagnostics/source.ts";
import { decodeBody } from "../../language/decode.ts";
import { evaluate } from "../../language/evaluate.ts";
import type { Scope } from "../../language/scope.ts";
import { emptyBody } from "../../syntax/body.ts";
import type { Expression } from "../../syntax/tree.ts";
import { isMapping, Values } from "../../values/construct.ts";
import { unmarkDeep } from "../../values/marks.ts";
import type { Value } from "../../values/value.ts";
import type { Repeat } from "../evaluate/module-instance.ts";
import { memberOf } from "../objects/members.ts";
import type { StandIns } from "../run/session.ts";
import { mockProvider } from "./mock-provider.ts";

/** `scope` is what the test file's own expressions are evaluated in. */
export function withStandIns(
  config: Config,
  file: TestFile,
  run: TestRun,
  scope: Scope,
  warn: Report,
): { config: Config; standIns: StandIns } {
  const overrides = [...run.overrides, ...file.overrides];
  for (const override of run.overrides) warnIfAimless(config, override, warn);
  const { module, sources } = withProviders(config, file, run, scope);
  const sourceOf = (block: ProviderBlock | undefined) => block && sources.get(block);
  return {
    config: withModulesOverridden({ ...config, module }, overrides, scope),
    standIns: {
      settingsOf(block, schema, repeat) {
        const source = sourceOf(block);
        return source && !source.mock ? decodeBody(source.block.body, schema, withEach(scope, repeat)) : undefined;
      },
      providerFor(block, user, real, schema) {
        const mock = sourceOf(block)?.mock;
        const address = instanceOf(user);
        const override = address && bestOverride([...overrides, ...(mock?.overrides ?? [])], address);
        if (!override && !mock) return undefined;
        const chosen: MockValues | undefined =
          override ?? (address && mock?.defaults.get(`${address.mode}.${address.type}`));
        const isKnownAfterApply = (chosen?.during ?? mock?.during) === "apply";
        return mockProvider(real, schema, {
          address: user,
          given: objectOf(chosen?.values, scope),
          range: chosen?.values?.range,
          isKnownAfterApply,
        });
      },
    },
  };
}

/** Undefined for an action. */
function instanceOf(user: string): InstanceAddress | undefined {
  return /(?:^|\.)action\.[\w-]+\.[\w-]+(?:\[.*\])?$/.test(user)
    ? undefined
    : parseInstanceAddress(user.replace(/ \(deposed object \w+\)$/, ""));
}

/** One for the very instance wins over one for the whole resource. A module without a key means each of its instances. */
function bestOverride(overrides: readonly Override[], address: InstanceAddress): Override | undefined {
  const fitting = overrides.filter(({ target }) => {
    const module = target.module.map((step, depth) =>
      step.key === undefined ? { ...step, key: address.module[depth]?.key } : step,
    );
    return target.kind === "resource" && targetContains({ ...target, module }, address);
  });
  return fitting.find(({ target }) => target.kind === "resource" && target.key !== undefined) ?? fitting[0];
}

function objectOf(expression: Expression | undefined, scope: Scope): Value {
  const value = expression ? unmarkDeep(evaluate(expression, scope)) : Values.dynamicNull;
  if (value.kind === "null" || (isMapping(value) && !value.hasUnknown)) return value;
  return fail(
    "Invalid mock values",
    "Give an object of known values, with an attribute for each one that is to be set.",
    expression?.range,
  );
}

function literal(value: Value, range: Range): Expression {
  return { kind: "literal", value, range };
}

function withEach(scope: Scope, repeat: Repeat | undefined): Scope {
  const { key, each = Values.dynamicUnknown } = repeat ?? {};
  const value = Values.object(
    new Map([
      ["key", key === undefined ? Values.dynamicUnknown : Values.string(String(key))],
      ["value", each],
    ]),
  );
  return {
    ...scope,
    resolve: (reference) => (reference.root === "each" ? { value, used: 0 } : scope.resolve(reference)),
  };
}

/** The root module with a block for each of the test's providers. The blocks are empty: their arguments are the test's to evaluate. */
function withProviders(config: Config, file: TestFile, run: TestRun, scope: Scope) {
  const chosen = run.providers
    ? Array.from(run.providers, ([key, passed]) => [key, file.providers.get(providerKey(passed))!] as const)
    : [...file.providers];
  const providers = new Map(config.module.providers);
  const requiredProviders = new Map(config.module.requiredProviders);
  const sources = new Map<ProviderBlock, TestProvider>();
  for (const [key, source] of chosen) {
    const [name = "", alias] = key.split(".");
    const required = [...modulesOf(config)]
      .find((module) => module.requiredProviders.has(name))
      ?.requiredProviders.get(name);
    if (required === undefined) continue;
    const { range, forEach, isEmpty } = source.block;
    const block = {
      name,
      alias,
      range,
      isEmpty,
      body: emptyBody(range),
      forEach: forEach && literal(evaluate(forEach, scope), forEach.range),
    };
    requiredProviders.set(name, required);
    providers.set(key, block);
    sources.set(block, source);
  }
  return { module: { ...config.module, providers, requiredProviders }, sources };
}

function withModulesOverridden(config: Config, overrides: readonly Override[], scope: Scope): Config {
  const id = formatModulePath(config.path);
  const override = overrides.find(
    ({ target }) => target.kind === "module" && formatModulePath(target.module.map(({ name }) => name)) === id,
  );
  if (override)
    return { ...config, module: hollowed(config.module, objectOf(override.values, scope)), children: new Map() };
  return {
    ...config,
    children: new Map(
      Array.from(config.children, ([name, child]) => [name, withModulesOverridden(child, overrides, scope)]),
    ),
  };
}

/** A module that takes its inputs, makes nothing, and gives the test's outputs. */
function hollowed(module: Module, outputs: Value): Module {
  const none = new Map<string, never>();
  return {
    ...module,
    variables: new Map(Array.from(module.variables, ([name, variable]) => [name, { ...variable, validations: [] }])),
    outputs: new Map(
      Array.from(module.outputs, ([name, output]) => [
        name,
        { ...output, value: literal(memberOf(outputs, name), output.range), dependsOn: [], preconditions: [] },
      ]),
    ),
    locals: none,
    resources: none,
    calls: none,
    providers: none,
    checks: none,
    actions: none,
    moves: [],
    removals: [],
  };
}

function warnIfAimless(config: Config, { target, range }: Override, warn: Report): void {
  const found = target.module.reduce<Config | undefined>((parent, { name }) => parent?.children.get(name), config);
  if (target.kind === "module" ? found : found?.module.resources.has(formatDeclaration({ ...target, module: [] })))
    return;
  warn(warning("Nothing to override", `The configuration has no ${formatTarget(target)}. Correct the target.`, range));
}
