// Finds, by asking the provider, the fewest arguments that describe an existing object.
import type { Provider, ProviderDiagnostic, RemoteObject } from "../../providers/provider.ts";
import { isMapping, isSequence, Values } from "../../values/construct.ts";
import { identical } from "../../values/equality.ts";
import { unmarkDeep } from "../../values/marks.ts";
import { plainKey, valueAt } from "../../values/path.ts";
import { noBlocks } from "../../values/schema-values.ts";
import type { BlockSchema } from "../../values/schema.ts";
import type { Path, Value } from "../../values/value.ts";
import { childValues, mapChildren } from "../../values/walk.ts";
import { memberNamed, memberOf, type Members } from "../objects/members.ts";
import { proposedObject } from "../objects/proposed.ts";

export interface Tidied {
  /** With its sensitive marks. What is left out is null. */
  readonly config: Value;
  /** What the provider would still refuse or change. Empty if a plan would be. */
  readonly remarks: readonly string[];
}

/** An argument or a type of block that can be left out. */
interface Optional {
  readonly path: Path;
  readonly absent: Value;
  /** Left out, it keeps whatever value the object has, so an empty plan does not show that it is a default. */
  readonly isComputed: boolean;
}

interface Trial {
  readonly errors: readonly ProviderDiagnostic[];
  readonly differing: readonly string[];
}

export async function tidyConfig(
  provider: Provider,
  type: string,
  schema: BlockSchema,
  object: RemoteObject,
): Promise<Tidied> {
  const prior = { ...object, value: unmarkDeep(object.value) };
  const plan = (config: Value, from: RemoteObject) =>
    provider.plan(type, { prior: from, next: { value: proposedObject(schema, from.value, config) }, config });
  const attempt = async (marked: Value): Promise<Trial> => {
    const config = unmarkDeep(marked);
    const refusals = errorsIn((await provider.validate("managed", type, config)).diagnostics);
    if (refusals.length > 0) return { errors: refusals, differing: [] };
    const { value, diagnostics } = await plan(config, prior);
    const names = [...schema.attributes.keys(), ...schema.blocks.keys()];
    return {
      errors: errorsIn(diagnostics),
      differing: names.filter((name) => !identical(memberOf(value, name), memberOf(prior.value, name))),
    };
  };
  const isDefault = async (config: Value, path: Path) => {
    const fresh = valueAt((await plan(unmarkDeep(config), { value: Values.null(prior.value.type) })).value, path);
    return fresh !== undefined && identical(fresh, valueAt(prior.value, path)!);
  };

  let config = argumentsOf(schema, object.value, true);
  let best = await attempt(config);
  const dropIf = async (
    { path, absent }: Optional,
    isFine: (trial: Trial, present: Value, without: Value) => boolean | Promise<boolean>,
  ) => {
    const present = valueAt(config, path);
    if (present === undefined || identical(present, absent)) return;
    const without = replaced(config, path, absent);
    const trial = await attempt(without);
    if (await isFine(trial, present, without)) [config, best] = [without, trial];
  };

  // Empty values go first: of two arguments that exclude each other, the one that says something stays.
  const optionals = optionalsIn(schema, config, []);
  const isBlank = ({ path }: Optional) => isEmpty(valueAt(config, path)!);
  const ordered = [...optionals.filter(isBlank), ...optionals.filter((one) => !isBlank(one))];
  for (const optional of ordered) {
    if (best.errors.length === 0) break;
    await dropIf(
      optional,
      ({ errors }, present) =>
        errors.length < best.errors.length || (errors.length === best.errors.length && isEmpty(present)),
    );
  }
  for (const optional of best.errors.length === 0 ? ordered : []) {
    await dropIf(optional, ({ errors, differing }, present, without) => {
      if (errors.length > 0 || differing.some((name) => !best.differing.includes(name))) return false;
      const isNoise = isEmpty(present) || present.deepMarks !== 0 || childValues(present).length > 0;
      return (
        !optional.isComputed || isNoise || differing.length < best.differing.length || isDefault(without, optional.path)
      );
    });
  }
  const { errors, differing } = best;
  return {
    config,
    remarks: errors.length > 0 ? errors.map(({ summary }) => summary) : differing.map((name) => `${name} would change`),
  };
}

function errorsIn(diagnostics: readonly ProviderDiagnostic[]): ProviderDiagnostic[] {
  return diagnostics.filter(({ severity }) => severity === "error");
}

function isEmpty(value: Value): boolean {
  if (isSequence(value) || isMapping(value)) return childValues(value).length === 0;
  return "value" in value ? !value.value : true;
}

/** The object without what only the provider may set, and without its deprecated repetitions. */
function argumentsOf(members: Members, object: Value, isTop: boolean): Value {
  return mapChildren(object, (member, step) => {
    const { attribute, nest } = memberNamed(members, String(step));
    if (attribute?.computed && (!attribute.optional || attribute.deprecated || (isTop && step === "id")))
      return Values.null(member.type);
    if (nest === undefined) return member;
    const isOne = nest.nesting === "single" || nest.nesting === "group";
    return isOne
      ? argumentsOf(nest.members, member, false)
      : mapChildren(member, (element) => argumentsOf(nest.members, element, false));
  });
}

/** Outer ones first. The elements of a set have no paths, so a set stays or goes as a whole. */
function optionalsIn({ attributes, blocks }: BlockSchema, object: Value, outer: Path): Optional[] {
  const own = [...attributes].flatMap(([name, { optional, computed = false, type }]) =>
    optional && memberOf(object, name).kind !== "null"
      ? { path: [...outer, name], absent: Values.null(type), isComputed: computed }
      : [],
  );
  const nested = [...blocks].flatMap(([name, block]) => {
    const [value, path] = [memberOf(object, name), [...outer, name]];
    const whole = block.minItems || isEmpty(value) ? [] : [{ path, absent: noBlocks(block), isComputed: false }];
    if (value.kind === "object") return [...whole, ...optionalsIn(block.block, value, path)];
    return value.kind === "list"
      ? [
          ...whole,
          ...value.items.flatMap((item, index) =>
            optionalsIn(block.block, item, [...path, { key: Values.integer(index) }]),
          ),
        ]
      : whole;
  });
  return [...own, ...nested];
}

function replaced(value: Value, [step, ...rest]: Path, part: Value): Value {
  return step === undefined
    ? part
    : mapChildren(value, (child, at) => (plainKey(at) === plainKey(step) ? replaced(child, rest, part) : child));
}
