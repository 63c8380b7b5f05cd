import { parseProviderConfig, parseTarget } from "../addresses/parse.ts";
import { formatProviderConfig, type ProviderConfigAddress } from "../addresses/provider.ts";
import type { ObjectAddress } from "../addresses/resource.ts";
import { formatTarget } from "../addresses/target.ts";
import type { Config } from "../config/model.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { SourceFile } from "../diagnostics/source.ts";
import type { Deferred, Invocation, OutputChange, Plan, ResourceChange } from "../engine/plan/model.ts";
import { type Schemas, schemaOfBlock } from "../engine/schemas.ts";
import { Fields } from "../state/fields.ts";
import { parseState, serializeState } from "../state/file.ts";
import type { State } from "../state/model.ts";
import { readChecks } from "../state/read-parts.ts";
import { storedEchoes } from "../state/secrets.ts";
import { checksText } from "../state/write-parts.ts";
import { impliedType } from "../values/schema-values.ts";
import type { Value } from "../values/value.ts";
import { possibleRemoteSecrets } from "../state/remote-outputs.ts";
import { localModulesOf } from "../config/files.ts";
import type {
  AddressRecord,
  ChangeRecord,
  DeferredRecord,
  OriginRecord,
  PlanDocument,
  ValueRecord,
  WarningRecord,
} from "./format.ts";
import { readPaths, valueReader, ValueWriter, writePaths } from "./values.ts";

/** A plan's file, read as far as it can be without the providers' schemas. */
export interface SavedPlan {
  readonly document: PlanDocument;
  readonly origin: OriginRecord;
  readonly variables: ReadonlyMap<string, Value>;
  readonly priorState: State;
}

export function encodePlan(plan: Plan, origin: OriginRecord): PlanDocument {
  const values = new ValueWriter();
  const { mode, time, errored, applyable, refresh, unread } = plan;
  const files = filesOf(origin);
  const content = {
    variables: Array.from(plan.variables, ([name, value]) => [name, values.write(value)] as const),
    changes: plan.changes.map((change) => encodeChange(change, values)),
    drift: plan.drift.map((change) => encodeChange(change, values)),
    outputs: plan.outputs.map(({ name, action, before, after }) => ({
      name,
      action,
      before: values.write(before),
      after: values.write(after),
    })),
    knownOutputs: Array.from(plan.knownOutputs, ([address, value]) => [address, values.write(value)] as const),
    invocations: plan.invocations.map(({ address, provider, config, trigger, caller }) => ({
      address,
      provider: formatProviderConfig(provider),
      config: values.write(config),
      trigger,
      caller,
    })),
  };
  return {
    origin,
    mode,
    time,
    errored,
    applyable,
    refresh,
    unread,
    warnings: plan.warnings.map((warning) => encodeWarning(warning, files)),
    secrets: plan.secrets,
    echoes: plan.echoes,
    targets: plan.targets.map(formatTarget),
    excludes: plan.excludes.map(formatTarget),
    types: values.types,
    ...content,
    checks: checksText(plan.checks),
    relevantAttributes: plan.relevantAttributes.map(({ resource, path }) => ({
      resource: encodeAddress({ key: undefined, ...resource }),
      path: writePaths([path])!,
    })),
    priorState: serializeState(plan.priorState),
    steps: plan.steps.map((step) =>
      step.kind === "delete" ? { changes: step.changes, after: step.after } : { id: step.id, after: step.after },
    ),
    policy: plan.policy && { sources: plan.policy.sources, results: plan.policy.results },
    firstCauses: plan.firstCauses && [...plan.firstCauses],
    deferred: plan.deferred && encodeDeferred(plan.deferred),
    skipped: plan.skipped && Array.from(plan.skipped, ([id, instances]) => [id, [...instances]] as const),
  };
}

type Files = ReadonlyMap<string, SourceFile>;

function filesOf({ files }: OriginRecord): Files {
  return new Map(files.map((file) => [file.name, file]));
}

function encodeWarning({ summary, detail, address, range }: Diagnostic, files: Files): WarningRecord {
  const isInCode = range !== undefined && files.get(range.file.name)?.text === range.file.text;
  return { summary, detail, address, range: isInCode ? { ...range, file: range.file.name } : undefined };
}

function decodeWarning({ range, ...words }: WarningRecord, files: Files): Diagnostic {
  return { severity: "warning", ...words, range: range && { ...range, file: files.get(range.file)! } };
}

function encodeDeferred({ blocks, ...rest }: Deferred): DeferredRecord {
  return { blocks: blocks.map((block) => ({ ...block, keys: block.keys?.map((key) => key ?? null) })), ...rest };
}

function decodeDeferred({ blocks, ...rest }: DeferredRecord): Deferred {
  const decoded = blocks.map((block) => ({ ...block, keys: block.keys?.map((key) => key ?? undefined) }));
  return { blocks: decoded, ...rest } as Deferred;
}

function encodeAddress({ module, mode, type, name, key, deposed }: ObjectAddress): AddressRecord {
  return { module, mode, type, name, key, deposed };
}

function encodeChange(change: ResourceChange, values: ValueWriter): ChangeRecord {
  const { previousAddress, action, reason, before, after, beforeIdentity, afterIdentity, importing, generatedConfig } =
    change;
  const type = impliedType(change.schema.block);
  return {
    address: encodeAddress(change.address),
    previousAddress: previousAddress && encodeAddress(previousAddress),
    provider: formatProviderConfig(change.provider),
    action,
    reason,
    before: values.write(before, type),
    after: after === before ? undefined : values.write(after, type),
    beforeIdentity: beforeIdentity && values.write(beforeIdentity),
    afterIdentity: afterIdentity && values.write(afterIdentity),
    replacePaths: writePaths(change.replacePaths),
    importId: importing && "id" in importing ? importing.id : undefined,
    importIdentity: importing && "identity" in importing ? values.write(importing.identity) : undefined,
    generatedConfig,
    private: change.private,
  };
}

export function openDocument(document: PlanDocument, name: string): SavedPlan {
  const read = valueReader([]);
  const variables = new Map(document.variables.map(([variable, record]) => [variable, read(record)]));
  return { document, origin: document.origin, variables, priorState: parseState(document.priorState, name) };
}

export function decodePlan({ document, variables, priorState }: SavedPlan, config: Config, schemas: Schemas): Plan {
  const read = valueReader(document.types);
  const providers = new Map<string, ProviderConfigAddress>();
  const providerOf = (text: string) => providers.get(text) ?? providers.set(text, parseProviderConfig(text)).get(text)!;
  const change = (record: ChangeRecord) => decodeChange(record, providerOf(record.provider), schemas, read);
  const { time, errored, applyable, refresh = true, unread, warnings = [] } = document;
  const files = filesOf(document.origin);
  return {
    mode: document.mode as Plan["mode"],
    time,
    errored,
    applyable,
    refresh,
    unread,
    warnings: warnings.map((record) => decodeWarning(record, files)),
    localModules: new Map(localModulesOf(config)),
    variables,
    priorState,
    secrets: document.secrets ?? possibleRemoteSecrets(priorState),
    echoes: document.echoes ?? storedEchoes(priorState.objects.values()),
    targets: document.targets.map(parseTarget),
    excludes: document.excludes.map(parseTarget),
    changes: document.changes.map(change),
    drift: document.drift.map(change),
    outputs: document.outputs.map(({ name, action, before, after }) => ({
      name,
      action: action as OutputChange["action"],
      before: read(before),
      after: read(after),
    })),
    knownOutputs: new Map(document.knownOutputs?.map(([address, record]) => [address, read(record)])),
    invocations: document.invocations.map(({ address, provider: text, config: record, trigger, caller }) => {
      const provider = providerOf(text);
      const schema = schemaOfBlock(schemas, provider.provider, "action", address.type);
      return { address, provider, schema, config: read(record), trigger: trigger as Invocation["trigger"], caller };
    }),
    checks: readChecks(Fields.parse(`{"results":${document.checks}}`).objects("results")),
    relevantAttributes: document.relevantAttributes.map(({ resource, path }) => ({
      resource,
      path: readPaths(path)[0]!,
    })),
    steps: document.steps.map(({ id, changes = [], after }) =>
      id === undefined ? { kind: "delete", changes, after } : { kind: "declaration", id, after },
    ),
    policy: document.policy && { ...document.policy, refusals: [] },
    firstCauses: document.firstCauses && new Map(document.firstCauses),
    deferred: document.deferred && decodeDeferred(document.deferred),
    skipped: document.skipped && new Map(document.skipped.map(([id, instances]) => [id, new Set(instances)])),
  };
}

function decodeChange(
  record: ChangeRecord,
  provider: ProviderConfigAddress,
  schemas: Schemas,
  read: (record: ValueRecord) => Value,
): ResourceChange {
  const { address, previousAddress, after, beforeIdentity, afterIdentity, importId, importIdentity, generatedConfig } =
    record;
  const before = read(record.before);
  return {
    address,
    previousAddress,
    provider,
    schema: schemaOfBlock(schemas, provider.provider, address.mode, address.type),
    action: record.action as ResourceChange["action"],
    reason: record.reason as ResourceChange["reason"],
    before,
    after: after ? read(after) : before,
    beforeIdentity: beforeIdentity && read(beforeIdentity),
    afterIdentity: afterIdentity && read(afterIdentity),
    replacePaths: readPaths(record.replacePaths),
    importing: importId === undefined ? importIdentity && { identity: read(importIdentity) } : { id: importId },
    generatedConfig,
    private: record.private,
  };
}
