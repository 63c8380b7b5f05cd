import path from "node:path";
import { parseConstraints } from "../addresses/constraints.ts";
import { fail } from "../diagnostics/diagnostic.ts";
import { evaluate } from "../language/evaluate.ts";
import type { Scope } from "../language/scope.ts";
import type { Expression } from "../syntax/tree.ts";
import type { Value } from "../values/value.ts";
import { asString } from "./blocks/arguments.ts";
import type { Config, ModuleCall } from "./model.ts";

/** Whether a module's source is a path from the calling module, which needs no installing. */
export function isLocalSource(source: string): boolean {
  return /^\.\.?[/\\]/.test(source);
}

/** A folder in the form of `path.module`: normalised, with forward slashes and none at the end. */
export function joinFolder(dir: string, relative: string): string {
  return path.posix.join(dir, relative.replaceAll("\\", "/")).replace(/(?<=.)\/$/, "");
}

/** Evaluates a call's `source` and `version`. */
export function originOf(call: ModuleCall, scope: Scope): NonNullable<Config["origin"]> {
  const source = asString(plainValue(call.source, "source", scope), "source", call.source);
  const given = call.version && plainValue(call.version, "version", scope);
  if (!call.version || !given || given.kind === "null") return { source, version: undefined };

  const version = asString(given, "version", call.version);
  parseConstraints(version, call.version.range);
  if (isLocalSource(source)) {
    const detail = 'Only a module from a registry has versions to choose from. Remove the "version" argument.';
    fail("A local module has no version", detail, call.source.range);
  }
  return { source, version };
}

function plainValue(expression: Expression, name: string, scope: Scope): Value {
  const value = evaluate(expression, scope);
  if (value.deepMarks !== 0) {
    const detail = `A module's ${name} is shown and written to disk, so it cannot use a sensitive or ephemeral value. Keep credentials in the CLI configuration or in git's.`;
    fail(`Secret value in a module's ${name}`, detail, expression.range);
  }
  if (value.hasUnknown) {
    const detail = `A module's ${name} must be the same in every run. Do not use functions such as timestamp and uuid.`;
    fail("Not known before planning", detail, expression.range);
  }
  return value;
}
