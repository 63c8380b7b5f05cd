// A watch in this process, on the provider of notes, beside fresh plans of the same folder.
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { diagnosticsOf } from "../../src/diagnostics/diagnostic.ts";
import { apply } from "../../src/project/apply.ts";
import { plan } from "../../src/project/plan.ts";
import { PlanWatch } from "../../src/project/watch/watch.ts";
import { asSingleRoot } from "../../src/repository/single-root.ts";
import { valueKey } from "../../src/values/equality.ts";
import { planForPeople } from "../../src/views/secrets.ts";
import { renderPlan } from "../../src/views/text/plan.ts";
import { createStyle } from "../../src/views/text/style.ts";
import { notes } from "../providers/notes.ts";
import { project } from "../rig/project.ts";

export const NOTES = 'terraform {\n  required_providers {\n    notes = { source = "acme/notes" }\n  }\n}\n';

/** All that a plan and its diagnostics say. */
export function factsOf({ plan: made, diagnostics }) {
  return {
    text: made && renderPlan(planForPeople(made, false), createStyle({ color: false })),
    values: made && [...made.changes, ...made.outputs].map(({ before, after }) => [before, after].map(valueKey)),
    diagnostics: diagnostics.map(({ summary, detail, range }) => [summary, detail, range?.file.name, range?.start]),
  };
}

export function watched(files, options = {}, provider = notes) {
  const p = project(files);
  /** What the watch has asked the provider to read. */
  const reads = [];
  const counting = (kind, blocks) =>
    Object.fromEntries(
      Object.entries(blocks).map(([type, block]) => [
        type,
        { ...block, read: (args, context) => (reads.push(`${kind} ${args.name}`), block.read(args, context)) },
      ]),
    );
  const counted = {
    ...provider,
    resources: counting("object", provider.resources),
    dataSources: counting("data", provider.dataSources),
    ephemeralResources: counting("ephemeral", provider.ephemeralResources),
  };
  const projectWith = (definition, more) =>
    asSingleRoot(p.library({ providers: new Map([["acme/notes", definition]]), ...more }));

  const stop = new AbortController();
  const hooks = { onEvent() {} };
  const watch = new PlanWatch({ dir: p.dir, signal: stop.signal }, async () => {
    // A file younger than a tick of the clock is read twice, which would hide a change that the watch has missed.
    await sleep(15);
    const emit = (event) => hooks.onEvent(event);
    return { project: await projectWith(counted, { signal: stop.signal, emit }), options };
  });
  onTestFinished(() => (stop.abort(), watch[Symbol.asyncDispose]()));

  async function fresh() {
    const found = { plan: undefined, diagnostics: [] };
    const emit = (event) => {
      if (event.type === "planned") found.plan = event.plan;
      if (event.type === "diagnostic") found.diagnostics.push(event.diagnostic);
    };
    // A variables file is read once for each object that names it.
    await projectWith(provider, { emit })
      .then((root) => plan(root, structuredClone(options)))
      .catch((caught) => found.diagnostics.push(...diagnosticsOf(caught)));
    return found;
  }

  /** Plans at each change, until one of this kind. */
  async function after(kind) {
    for (;;) {
      const cause = await watch.changed();
      const made = await watch.plan();
      if (cause.kind === kind) return { ...made, cause };
    }
  }

  const applyNow = async () => apply(await projectWith(provider), structuredClone(options));
  return { p, watch, reads, hooks, fresh, after, apply: applyNow };
}
