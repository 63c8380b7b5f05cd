// Providers copy arguments into computed attributes without their marks: `terraform_data.input` into `output`, `tags`
// into `tags_all`. The state and the JSON keep that as the peers have it. For people, such echoes are hidden too.
import { isBuiltIn, type ProviderAddress } from "../addresses/provider.ts";
import type { Plan, ResourceChange } from "../engine/plan/model.ts";
import type { RepositoryPlan } from "../repository/model.ts";
import type { State } from "../state/model.ts";
import { storedEchoes } from "../state/secrets.ts";
import { isMapping } from "../values/construct.ts";
import { mapEntries } from "../values/key-order.ts";
import { markedPaths, markLike, markPaths, unmarkDeep } from "../values/marks.ts";
import { openTexts, Redactor, secretTexts } from "../values/redactor.ts";
import type { BlockSchema } from "../values/schema.ts";
import { type Path, REMOTE, SENSITIVE, type Value } from "../values/value.ts";

/** One object's values: its stored one, or those before and after a change. */
export interface ObjectValues {
  readonly provider: ProviderAddress;
  readonly schema: BlockSchema;
  readonly values: readonly Value[];
}

/** The plan, prepared for display: with a mark on every secret, or with no marks if secrets are to be shown. */
export function planForPeople(made: Plan, showSensitive: boolean): Plan {
  const plan = { ...made, changes: made.changes.map(hideRemote), outputs: made.outputs.map(hideRemote) };
  const echoes = findEchoes([...plan.drift, ...plan.changes].map(objectValuesOf));
  const redactor = new Redactor([...echoes, ...plan.echoes, ...plan.secrets]);
  const prepare = (value: Value) => (showSensitive ? unmarkDeep(value) : redactor.value(value));
  const prepareChange = (change: ResourceChange): ResourceChange => {
    if (change.action === "no-op" && !change.importing && !change.previousAddress) return change;
    const [before, after] = hideCopiedInput(objectValuesOf(change)).map(prepare);
    const prepared = { ...change, before: before!, after: after! };
    return showSensitive ? prepared : withImportHidden(prepared, redactor);
  };
  return {
    ...plan,
    warnings: plan.warnings.map((one) => ({
      ...one,
      summary: redactor.text(one.summary),
      detail: redactor.text(one.detail),
    })),
    policy: plan.policy && {
      ...plan.policy,
      results: plan.policy.results.map((one) => ({
        ...one,
        message: redactor.text(one.message),
        values: one.values.map((value) => ({ ...value, statement: redactor.text(value.statement) })),
      })),
    },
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

export function plansForPeople(plan: RepositoryPlan, showSensitive: boolean): RepositoryPlan {
  const prepare = (own: Plan) => planForPeople({ ...own, changes: own.changes.map(hideLinkedRead) }, showSensitive);
  return { ...plan, roots: plan.roots.map((root) => ({ ...root, plan: prepare(root.plan) })) };
}

/** Reading a root that is planned too would only repeat its outputs, for each reader. */
function hideLinkedRead(change: ResourceChange): ResourceChange {
  const { action, address, after } = change;
  const isRemoteRead = action === "read" && address.type === "terraform_remote_state";
  return isRemoteRead && isMapping(after) && after.entries.get("outputs")?.kind === "object"
    ? { ...change, action: "no-op" }
    : change;
}

/** For the JSON of many roots, where another root's secret counts as sensitive. `mark` does the same for other values. */
export function withRemoteAsSensitive(plan: Plan): { plan: Plan; mark: (value: Value) => Value } {
  const redactor = new Redactor(plan.secrets);
  const mark = (value: Value) => redactor.value(value);
  const markBoth = <C extends { readonly before: Value; readonly after: Value }>(change: C): C => {
    const { before, after } = hideRemote(change);
    return { ...change, before: mark(before), after: mark(after) };
  };
  const { drift, changes, outputs, invocations, priorState } = plan;
  const stored = mapEntries(priorState.outputs, (output) => ({
    ...output,
    sensitive: output.sensitive || mark(output.value).deepMarks !== 0,
  }));
  return {
    mark,
    plan: {
      ...plan,
      drift: drift.map(markBoth),
      changes: changes.map(markBoth),
      outputs: outputs.map(markBoth),
      invocations: invocations.map((invocation) => ({ ...invocation, config: mark(invocation.config) })),
      priorState: { ...priorState, outputs: stored },
    },
  };
}

/** The state keeps no such mark, so what a place held before counts as secret too. */
function hideRemote<C extends { readonly before: Value; readonly after: Value }>(change: C): C {
  if (!(change.after.deepMarks & REMOTE)) return change;
  const hide = (value: Value) => markLike(value, change.after, REMOTE, SENSITIVE);
  return { ...change, before: hide(change.before), after: hide(change.after) };
}

function objectValuesOf({ provider, schema, before, after }: ResourceChange): ObjectValues {
  return { provider: provider.provider, schema: schema.block, values: [before, after] };
}

/** What an object is imported by may be its secret: a `random_password`'s id is the password. */
function withImportHidden(change: ResourceChange, redactor: Redactor): ResourceChange {
  const { importing, before, after, generatedConfig } = change;
  if (importing === undefined) return change;
  const own = new Redactor([before, after].flatMap(secretTexts));
  return {
    ...change,
    generatedConfig: generatedConfig && redactor.text(generatedConfig),
    importing:
      "id" in importing
        ? { id: own.text(redactor.text(importing.id)) }
        : { identity: own.value(redactor.value(importing.identity)) },
  };
}

/** For a state's values where no schema is at hand. `secrets` are those that no mark in it shows. */
export function redactorOf(state: State, secrets: readonly string[]): Redactor {
  return new Redactor([...storedEchoes(state.objects.values()), ...secrets]);
}

/** The state's outputs, of which each that holds a secret counts as sensitive. */
export function outputsForPeople(state: State, secrets: readonly string[]): State["outputs"] {
  const redactor = redactorOf(state, secrets);
  return mapEntries(state.outputs, (output) => ({
    ...output,
    sensitive: output.sensitive || redactor.value(output.value).deepMarks !== 0,
  }));
}

/** The secrets of each object that one of its computed attributes repeats, or will. */
export function findEchoes(objects: readonly ObjectValues[]): string[] {
  return objects.flatMap((object) => {
    if (!object.values.some(({ deepMarks }) => deepMarks & SENSITIVE)) return [];
    const computed = object.values.flatMap((value) =>
      isMapping(value) ? [...value.entries].filter(([name]) => object.schema.attributes.get(name)?.computed) : [],
    );
    const own = new Redactor(hideCopiedInput(object).flatMap(secretTexts));
    return own.secretsFoundIn(computed.flatMap(([, value]) => openTexts(value)));
  });
}

/** `terraform_data.output` is known to be a copy, so it is hidden by place: numbers, keys and short strings too. */
export function hideCopiedInput({ provider, values }: ObjectValues): readonly Value[] {
  const secret = values.flatMap((value) => markedPaths(value, SENSITIVE));
  if (secret.length === 0 || !isBuiltIn(provider)) return values;
  const paths = secret.flatMap(([name, ...rest]): Path[] => (name === "input" ? [["output", ...rest]] : []));
  return values.map((value) => markPaths(value, paths, SENSITIVE));
}
