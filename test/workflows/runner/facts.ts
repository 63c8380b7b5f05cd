// Reduces plans, states and other machine-readable output to flat { key: value } facts.
// A fact whose value is undefined is left out; wording, layout and list order never count.
import { isObject, sortedEntries } from "./mask.ts";

const unlessEmpty = (list) => (list?.length ? list : undefined);
export const sorted = (list) => unlessEmpty([...(list ?? [])].sort());
const sortBy = (list, keyOf) => [...(list ?? [])].sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
export const prefixed = (prefix, facts) =>
  Object.fromEntries(Object.entries(facts).map(([key, value]) => [`${prefix} ${key}`, value]));
export const merge = (parts) => Object.assign({}, ...parts);

// The paths at which an after_unknown or *_sensitive tree holds true; "." is the whole value.
function truePaths(tree, path = []) {
  if (tree === true) return [path.join(".") || "."];
  return isObject(tree) ? Object.entries(tree).flatMap(([key, item]) => truePaths(item, [...path, key])) : [];
}

function changeFacts(change) {
  const isIdle = String(change.actions) === "no-op" && !change.importing;
  return {
    actions: change.actions,
    before: isIdle ? undefined : (change.before ?? undefined),
    after: change.after ?? undefined,
    after_unknown: sorted(truePaths(change.after_unknown)),
    before_sensitive: sorted(truePaths(change.before_sensitive)),
    after_sensitive: sorted(truePaths(change.after_sensitive)),
    replace_paths: sorted(change.replace_paths?.map((path) => path.join("."))),
    importing: change.importing?.id,
  };
}

function resourceChangeFacts(kind, changes) {
  const nameOf = (item) => `${item.address}${item.deposed ? " (deposed)" : ""}`;
  const unique = uniqueNames();
  return merge(
    sortBy(changes, (item) => nameOf(item) + JSON.stringify(item.change.before?.input)).map((item) =>
      prefixed(`${kind} ${unique(nameOf(item))}`, {
        ...changeFacts(item.change),
        action_reason: item.action_reason,
        previous_address: item.previous_address,
      }),
    ),
  );
}

// Numbers repeated names, so that a duplicate cannot hide behind its twin.
function uniqueNames() {
  const counts = new Map();
  return (name) => {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return counts.get(name) > 1 ? `${name} #${counts.get(name)}` : name;
  };
}

export function planFacts(plan) {
  return merge([
    resourceChangeFacts("drift", plan.resource_drift),
    resourceChangeFacts("change", plan.resource_changes),
    ...sortedEntries(plan.output_changes ?? {}).map(([name, change]) =>
      prefixed(`change output.${name}`, changeFacts(change)),
    ),
    ...sortBy(plan.checks, (check) => check.address.to_display).map((check) => ({
      [`check ${check.address.to_display}`]: check.status,
      [`check ${check.address.to_display} instances`]: sorted(
        check.instances?.map((instance) => `${instance.address.to_display} ${instance.status}`),
      ),
    })),
  ]);
}

function instanceFacts(resource, instance) {
  const stepName = (step) => (isObject(step.value) ? step.value.value : step.value);
  return {
    attributes: instance.attributes,
    provider:
      resource.type === "terraform_data" && resource.provider?.endsWith('["terraform.io/builtin/terraform"]')
        ? undefined
        : (instance.provider ?? resource.provider ?? null),
    schema_version: instance.schema_version || undefined,
    status: instance.status,
    dependencies: sorted(instance.dependencies),
    create_before_destroy: instance.create_before_destroy || undefined,
    sensitive_attributes: sorted(instance.sensitive_attributes?.map((path) => path.map(stepName).join("."))),
  };
}

export function stateFacts(state) {
  const objects = (state.resources ?? []).flatMap((resource) =>
    resource.instances.map((instance) => {
      const parts = [resource.module, resource.mode === "managed" ? "" : resource.mode, resource.type, resource.name];
      const key = instance.index_key === undefined ? "" : `[${JSON.stringify(instance.index_key)}]`;
      const name = `${parts.filter(Boolean).join(".")}${key}${instance.deposed ? " (deposed)" : ""}`;
      return { name, facts: instanceFacts(resource, instance) };
    }),
  );
  const unique = uniqueNames();
  return merge([
    ...sortBy(objects, ({ name, facts }) => name + JSON.stringify(facts.attributes?.input)).map(({ name, facts }) =>
      prefixed(unique(name), facts),
    ),
    outputFacts(state.outputs ?? {}),
  ]);
}

export function outputFacts(outputs) {
  return Object.fromEntries(
    sortedEntries(outputs).map(([name, { value, type, sensitive }]) => [
      `output.${name}`,
      { value, type, sensitive: sensitive || undefined },
    ]),
  );
}

// Where the diagnostics point. Warnings without a place are left to the "warned" step.
export function diagnosticFacts(diagnostics) {
  const placesOf = (severity) =>
    diagnostics
      .filter((item) => item.severity === severity)
      .map(({ range }) =>
        range?.filename && !range.filename.startsWith("<") ? `${range.filename}:${range.start.line}` : "no place",
      );
  return {
    errors: sorted(new Set(placesOf("error"))),
    warnings: sorted(new Set(placesOf("warning").filter((place) => place !== "no place"))),
  };
}

// The -json stream in full: which events each resource got, in order, and the summaries.
export function eventFacts(events) {
  const facts = { "first event": events[0]?.type };
  const perResource = {};
  for (const event of events) {
    const subject = event.hook ?? event.change;
    if (subject?.resource && !event.type.endsWith("_progress")) {
      const { addr, module, resource_type: type, resource_name: name, resource_key: key } = subject.resource;
      perResource[addr] ??= { identity: { module, type, name, key }, events: [] };
      perResource[addr].events.push(
        [event.type, subject.action, subject.reason, subject.previous_resource?.addr].filter(Boolean).join(" "),
      );
    } else if (event.type === "change_summary") {
      const { operation, add, change, remove, import: imported } = event.changes;
      facts[`summary ${operation}`] = { add, change, remove, import: imported };
    } else if (event.type === "outputs") {
      facts.outputs = event.outputs;
    }
  }
  const isValid = (event) =>
    ["@level", "@message", "@module", "@timestamp", "type"].every((key) => typeof event[key] === "string");
  return merge([
    facts,
    { "envelopes complete": events.every(isValid) },
    ...sortedEntries(perResource).map(([addr, item]) => prefixed(addr, item)),
  ]);
}

export function testFacts(events) {
  const facts = {};
  for (const { test_run: run, test_file: file, test_summary: summary } of events) {
    if (run?.status) facts[`run ${run.path} ${run.run}`] = run.status;
    if (file?.status) facts[`file ${file.path}`] = file.status;
    if (summary)
      facts.summary = ["status", "passed", "failed", "errored", "skipped"].map((key) => `${key} ${summary[key]}`);
  }
  return Object.fromEntries(sortedEntries(facts));
}

// Which resources each resource of a DOT graph reaches, directly or not.
export function graphFacts(dot) {
  const edges = new Map();
  const clean = (node) => node.replace(/^\[root\] /, "").replace(/ \(expand\)$/, "");
  for (const [, from, to] of dot.matchAll(/"((?:[^"\\\n]|\\.)*)" -> "((?:[^"\\\n]|\\.)*)"/g)) {
    edges.set(clean(from), [...(edges.get(clean(from)) ?? []), clean(to)]);
  }
  const isResource = (node) => /^(module\.\w+\.)*(data\.)?[a-z]+_\w+\.\w+$/.test(node);
  const facts = { digraph: /^\s*digraph\b/.test(dot) };
  for (const node of [...edges.keys()].filter(isResource).sort()) {
    const reached = new Set(edges.get(node));
    for (const next of reached) for (const further of edges.get(next) ?? []) reached.add(further);
    facts[`${node} needs`] = sorted([...reached].filter(isResource));
  }
  return facts;
}

export function lockFacts(text) {
  const blocks = [...(text ?? "").matchAll(/^provider "(.+)" \{\n([^}]*)\}/gm)];
  return merge(
    blocks.map(([, address, body]) =>
      prefixed(`lock ${address}`, {
        version: /version\s*= "(.*)"/.exec(body)?.[1],
        constraints: /constraints\s*= "(.*)"/.exec(body)?.[1],
        hashed: /"h1:[\w+/]{43}="/.test(body), // The hash itself depends on the platform.
      }),
    ),
  );
}

// Picks values by dotted path. "*" is every member; a last part "keys?" or "type?" describes the value.
export function selectFacts(value, [head, ...rest], trail = []) {
  const key = trail.join(".") || ".";
  if (!head) return { [key]: value };
  if (head === "type?") return { [`${key} type`]: Array.isArray(value) ? "array" : typeof value };
  if (!isObject(value)) return {};
  if (head === "keys?") return { [`${key} keys`]: Object.keys(value).sort() };
  const members = head === "*" ? sortedEntries(value) : [[head, value[head]]];
  return merge(members.map(([name, item]) => selectFacts(item, rest, [...trail, name])));
}
