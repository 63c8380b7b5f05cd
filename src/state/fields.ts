import { DiagnosticError, fail } from "../diagnostics/diagnostic.ts";
import { ConversionError } from "../values/convert.ts";
import { type Json, JsonSyntaxError, parseJson } from "../values/json.ts";

/** JSON that is not what its format says. The message is a clause, and shows no value. */
export class FormatError extends Error {}

/** A JSON object read a member at a time. As in Go, a missing or null member is empty, and unknown ones are ignored. */
export class Fields {
  readonly members: ReadonlyMap<string, Json>;

  constructor(json: Json | undefined, what: string) {
    if (!(json instanceof Map)) throw new FormatError(`${what} is not a JSON object`);
    this.members = json;
  }

  static parse(text: string): Fields {
    return new Fields(parseJson(text), "it");
  }

  json(name: string): Json | undefined {
    return this.members.get(name) ?? undefined;
  }

  string(name: string): string {
    return this.optionalString(name) ?? "";
  }

  optionalString(name: string): string | undefined {
    const json = this.json(name);
    if (json === undefined || typeof json === "string") return json || undefined;
    throw new FormatError(`"${name}" is not a string`);
  }

  requiredString(name: string): string {
    const text = this.optionalString(name);
    if (text === undefined) throw new FormatError(`a "${name}" is missing`);
    return text;
  }

  choice<const T extends string>(name: string, choices: readonly T[]): T {
    const choice = choices[choices.indexOf(this.string(name) as T)];
    if (choice === undefined) throw new FormatError(`"${name}" is none of ${choices.filter(Boolean).join(", ")}`);
    return choice;
  }

  count(name: string): number {
    const json = this.json(name) ?? 0;
    if (typeof json === "number" && json >= 0) return json;
    throw new FormatError(`"${name}" is not a whole number`);
  }

  flag(name: string): boolean {
    const json = this.json(name) ?? false;
    if (typeof json === "boolean") return json;
    throw new FormatError(`"${name}" is neither true nor false`);
  }

  list(name: string): readonly Json[] {
    const json = this.json(name) ?? [];
    if (Array.isArray(json)) return json;
    throw new FormatError(`"${name}" is not a list`);
  }

  strings(name: string): readonly string[] {
    const items = this.list(name);
    if (items.every((item) => typeof item === "string")) return items;
    throw new FormatError(`"${name}" is not a list of strings`);
  }

  object(name: string): Fields {
    return new Fields(this.json(name) ?? new Map(), `"${name}"`);
  }

  objects(name: string): Fields[] {
    return this.list(name).map((item) => new Fields(item, `an item of "${name}"`));
  }

  /** An object whose members are all strings. */
  stringMap(name: string): Map<string, string> {
    const fields = this.object(name);
    return new Map(Array.from(fields.members.keys(), (key) => [key, fields.string(key)]));
  }
}

/** Runs a reader of JSON, and turns what it finds wrong into one diagnostic. `detail` is given the reason as a clause. */
export function readOrRefuse<T>(summary: string, detail: (reason: string) => string, read: () => T): T {
  try {
    return read();
  } catch (caught) {
    return fail(summary, detail(reasonOf(caught)));
  }
}

/** As a clause. A bug is thrown on. */
export function reasonOf(caught: unknown): string {
  if (caught instanceof JsonSyntaxError) return `it is not valid JSON at character ${caught.offset + 1}`;
  if (caught instanceof FormatError || caught instanceof ConversionError) return caught.message;
  if (caught instanceof DiagnosticError) return caught.diagnostics[0]!.detail.replace(/\.$/, "");
  throw caught;
}
