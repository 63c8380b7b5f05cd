// Providers copy arguments into computed attributes without their marks: `terraform_data.input` into `output`, `tags`
// into `tags_all`. The state and the JSON keep that as the peers have it. For people, such echoes are hidden too.
import { BUILT_IN_PROVIDER, type ProviderAddress, providerId } from "../addresses/provider.ts";
import type { Plan, ResourceChange } from "../engine/plan/model.ts";
import type { State } from "../state/model.ts";
import { isMapping } from "../values/construct.ts";
import { valueFromJson } from "../values/json-codec.ts";
import { mark, markedPaths, markPaths, unmarkDeep } from "../values/marks.ts";
import { formatNumber } from "../values/number.ts";
import type { BlockSchema } from "../values/schema.ts";
import { Types } from "../values/types.ts";
import { type Path, SENSITIVE, type Value } from "../values/value.ts";
import { childValues, mapChildren } from "../values/walk.ts";

/** A shorter string that equals a secret is as likely to be a coincidence, and hiding it would give the secret away. */
const SHORTEST_ECHO = 4;
/** The same for a secret inside a longer string, as a password is in a URL. */
const SHORTEST_INNER_ECHO = 8;

/** Secrets that are to be hidden wherever they appear. */
export class Echoes {
  readonly #texts: ReadonlySet<string>;
  /** The lengths of the longer ones, by how they start, so that a search does not cost a pass for each. */
  readonly #lengths = new Map<string, Set<number>>();

  constructor(texts: Iterable<string>) {
    this.#texts = new Set(texts);
    for (const text of this.#texts) {
      if (text.length < SHORTEST_INNER_ECHO) continue;
      const start = text.slice(0, SHORTEST_INNER_ECHO);
      this.#lengths.set(start, (this.#lengths.get(start) ?? new Set<number>()).add(text.length));
    }
  }

  hide(value: Value): Value {
    if (this.#texts.size === 0) return value;
    const text = textOf(value);
    if (text === undefined) return mapChildren(value, (child) => this.hide(child));
    return this.#areIn(text) ? mark(value, SENSITIVE) : value;
  }

  #areIn(text: string): boolean {
    for (let at = 0; at + SHORTEST_INNER_ECHO <= text.length; at++) {
      for (const length of this.#lengths.get(text.slice(at, at + SHORTEST_INNER_ECHO)) ?? []) {
        if (this.#texts.has(text.slice(at, at + length))) return true;
      }
    }
    return this.#texts.has(text);
  }
}

/** One object, at one or more times. */
export interface Sighting {
  readonly provider: ProviderAddress;
  readonly schema: BlockSchema;
  readonly values: readonly Value[];
}

/** The same plan with the marks that people's view of it needs: more for echoes, or none at all to show secrets. */
export function planForPeople(plan: Plan, showSensitive: boolean): Plan {
  const sightingOf = ({ provider, schema, before, after }: ResourceChange): Sighting => ({
    provider: provider.provider,
    schema: schema.block,
    values: [before, after],
  });
  const echoes = new Echoes(findEchoes([...plan.drift, ...plan.changes].map(sightingOf)));
  const prepare = (value: Value) => (showSensitive ? unmarkDeep(value) : echoes.hide(value));
  const prepareChange = (change: ResourceChange): ResourceChange => {
    if (change.action === "no-op" && !change.importing && !change.previousAddress) return change;
    const [before, after] = hideCopiedInput(sightingOf(change)).map(prepare);
    return { ...change, before: before!, after: after! };
  };
  return {
    ...plan,
    drift: plan.drift.map(prepareChange),
    changes: plan.changes.map(prepareChange),
    outputs: plan.outputs.map((output) => ({
      ...output,
      before: prepare(output.before),
      after: prepare(output.after),
    })),
    invocations: plan.invocations.map((invocation) => ({ ...invocation, config: prepare(invocation.config) })),
  };
}

/** The strings that are sensitive in an object and that one of its computed attributes repeats, or will. */
export function findEchoes(sightings: readonly Sighting[]): ReadonlySet<string> {
  const echoes = new Set<string>();
  for (const sighting of sightings) {
    if (!sighting.values.some(({ deepMarks }) => deepMarks & SENSITIVE)) continue;
    const secrets = new Set(hideCopiedInput(sighting).flatMap((value) => textsIn(value, true)));
    if (secrets.size === 0) continue;
    const computed = sighting.values.flatMap((value) =>
      isMapping(value) ? [...value.entries].filter(([name]) => sighting.schema.attributes.get(name)?.computed) : [],
    );
    for (const text of computed.flatMap(([, value]) => textsIn(value, false))) {
      if (secrets.has(text)) echoes.add(text);
    }
  }
  return echoes;
}

/** The echoes that can be told without any provider's schema. */
export function storedEchoes({ objects }: State): ReadonlySet<string> {
  const inputs = [...objects.values()].flatMap(({ provider, attributes, sensitivePaths }) => {
    const input = isBuiltIn(provider.provider) && attributes instanceof Map && attributes.get("input");
    if (!input || sensitivePaths.length === 0) return [];
    return textsIn(markPaths(valueFromJson(input, Types.dynamic), pathsUnderInput(sensitivePaths), SENSITIVE), true);
  });
  return new Set(inputs);
}

/** `terraform_data.output` is known to be a copy, so it is hidden by place: numbers, keys and short strings too. */
export function hideCopiedInput({ provider, values }: Sighting): readonly Value[] {
  const secret = values.flatMap((value) => markedPaths(value, SENSITIVE));
  if (secret.length === 0 || !isBuiltIn(provider)) return values;
  const paths = pathsUnderInput(secret).map((path): Path => ["output", ...path]);
  return values.map((value) => markPaths(value, paths, SENSITIVE));
}

function isBuiltIn(provider: ProviderAddress): boolean {
  return providerId(provider) === providerId(BUILT_IN_PROVIDER);
}

function pathsUnderInput(paths: readonly Path[]): Path[] {
  return paths.filter(([name]) => name === "input").map((path) => path.slice(1));
}

/** The strings and numbers that are, or else those that are not, inside something sensitive. */
function textsIn(value: Value, sensitive: boolean, inside = false): string[] {
  const hidden = inside || (value.marks & SENSITIVE) !== 0;
  if (sensitive && !hidden && !(value.deepMarks & SENSITIVE)) return [];
  const text = textOf(value);
  if (text === undefined) return childValues(value).flatMap((child) => textsIn(child, sensitive, hidden));
  return hidden === sensitive && text.length >= SHORTEST_ECHO ? [text] : [];
}

function textOf(value: Value): string | undefined {
  if (value.kind === "number") return formatNumber(value.value);
  return value.kind === "string" ? value.value : undefined;
}
