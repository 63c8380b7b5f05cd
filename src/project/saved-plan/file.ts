import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { snapshotFiles, sourcesOf } from "../../config/files.ts";
import type { Config } from "../../config/model.ts";
import { ENVIRONMENT_PREFIX } from "../../config/variable-sources.ts";
import { fail } from "../../diagnostics/diagnostic.ts";
import { loadProjectConfig } from "../config.ts";
import type { Plan } from "../model.ts";
import { type Project, quietly } from "../project.ts";
import type { Run } from "../run.ts";
import { readNamedFile, unsealPlan } from "../state/encryption.ts";
import type { RootOptions } from "../state/root.ts";
import { encodePlan, openDocument, type SavedPlan } from "./codec.ts";
import { packDocument, unpackDocument } from "./format.ts";

const OWNER_ONLY = 0o600;

export function planBytes(project: Project, plan: Plan, { config, store, providers }: Run): Promise<Uint8Array> {
  const environment = [...plan.variables.keys()].flatMap((variable) => {
    const digest = environmentDigest(project, variable);
    return digest === undefined ? [] : [[variable, digest] as const];
  });
  const files = sourcesOf(config).map(({ name: file, text }) => ({ name: file, text }));
  const origin = {
    backend: store.selection,
    providers: providers.selections,
    files,
    modules: foldersOf(config),
    environment,
  };
  return store.sealPlan(packDocument(encodePlan(plan, origin)));
}

export async function savePlan(project: Project, name: string, plan: Plan, run: Run): Promise<void> {
  const bytes = await planBytes(project, plan, run);
  try {
    // In place, not by rename: the name may be a pipe or /dev/null.
    const file = fs.openSync(path.resolve(project.dir, name), "w", OWNER_ONLY);
    try {
      if (fs.fstatSync(file).isFile()) fs.fchmodSync(file, OWNER_ONLY);
      fs.writeFileSync(file, bytes);
    } finally {
      fs.closeSync(file);
    }
  } catch (caught) {
    fail("Cannot save the plan", `${(caught as Error).message}. Give -out another path.`);
  }
}

export function environmentDigest({ env }: Project, variable: string): string | undefined {
  const text = env[ENVIRONMENT_PREFIX + variable];
  return text === undefined ? undefined : createHash("sha256").update(text).digest("hex");
}

function foldersOf(config: Config): (readonly [string, string])[] {
  return [[config.path.join("."), config.dir], ...[...config.children.values()].flatMap(foldersOf)];
}

export function nameOfPlan(source: string | Uint8Array): string {
  return typeof source === "string" ? source : "The given plan";
}

/** Undefined if the file is no plan, and so may be a state. */
export async function findSavedPlan(
  project: Project,
  source: string | Uint8Array,
  options: RootOptions,
): Promise<SavedPlan | undefined> {
  const name = nameOfPlan(source);
  const bytes = typeof source === "string" ? readNamedFile(project, source) : source;
  const document = unpackDocument(await unsealPlan(project, bytes, name, options), name);
  return document && openDocument(document, name);
}

/** The configuration as it was when the plan was made. Its warnings were given then. */
export function configOfPlan(project: Project, { origin, variables }: SavedPlan): Promise<Config> {
  const folders = new Map(origin.modules);
  return loadProjectConfig(quietly(project), {
    workspace: origin.backend.workspace,
    variables,
    files: snapshotFiles(origin.files),
    findModule: async ({ path: calls }) => ({ dir: folders.get(calls.join("."))! }),
  });
}
