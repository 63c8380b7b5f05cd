// The CLI configuration is in HCL 1, which unlike the language allows quoted names and stray commas, or in JSON.
import { fail } from "../../diagnostics/diagnostic.ts";
import { LIMITS } from "../../diagnostics/limits.ts";

/** `host "a" { b = 1 }` is read as `host = { a = { b = 1 } }`. Numbers and bools are kept as their text. */
export type Setting = string | Setting[] | Section;

/** In the order written; a name may repeat. */
export interface Section {
  readonly entries: readonly (readonly [name: string, value: Setting])[];
}

const TOKEN = /\s+|(?:#|\/\/).*|\/\*[^]*?\*\/|(?<token>"(?:[^"\\\n]|\\.)*"|[\w.+-]+|[^])/g;
const WORD = /^(?:".*"|[\w.+-]+)$/;

/** Errors give a line but never quote it, since these files hold tokens. */
export function parseSettings(text: string, fileName: string): Section {
  const tokens = [...text.matchAll(TOKEN)].filter((match) => match.groups!.token !== undefined);
  let next = 0;
  const peek = () => tokens[next]?.[0];
  const take = (token: string) => peek() === token && ++next > 0;

  function refuse(expected: string): never {
    const line = text.slice(0, tokens[next]?.index).split("\n").length;
    return fail("Invalid CLI configuration", `${fileName}, line ${line}: expected ${expected}. Correct the file.`);
  }

  function word(): string {
    const token = peek() ?? "";
    if (!WORD.test(token)) refuse("a name or a value");
    try {
      const decoded: string = token.startsWith('"') ? JSON.parse(token) : token;
      next++;
      return decoded;
    } catch {
      return refuse("a string in which each backslash is written twice");
    }
  }

  function value(depth: number): Setting {
    if (depth > LIMITS.nesting) refuse("fewer levels");
    if (take("{")) return { entries: until("}", () => entry(depth + 1)) };
    return take("[") ? until("]", () => value(depth + 1)) : word();
  }

  function entry(depth: number): [string, Setting] {
    const name = word();
    if (take("=") || take(":") || peek() === "{") return [name, value(depth)];
    if (depth > LIMITS.nesting || !WORD.test(peek() ?? "")) refuse('"=" or "{"');
    return [name, { entries: [entry(depth + 1)] }];
  }

  function until<T>(end: string | undefined, item: () => T): T[] {
    const items: T[] = [];
    while (peek() !== end) {
      if (peek() === undefined) refuse(`"${end}"`);
      items.push(item());
      take(",");
    }
    next++;
    return items;
  }

  return { entries: until(take("{") ? "}" : undefined, () => entry(0)) };
}

/** A list of sections, which is how JSON repeats a block, counts as one. */
export function entriesOf(setting: Setting | undefined): Section["entries"] {
  if (setting === undefined || typeof setting === "string") return [];
  return Array.isArray(setting) ? setting.flatMap(entriesOf) : setting.entries;
}

export function settingsNamed(setting: Setting | undefined, name: string): Setting[] {
  return entriesOf(setting).flatMap(([key, value]) => (key === name ? [value] : []));
}

export function textNamed(setting: Setting | undefined, name: string): string | undefined {
  return textsNamed(setting, name).at(-1);
}

export function textsNamed(setting: Setting | undefined, name: string): string[] {
  return settingsNamed(setting, name)
    .flatMap(listOf)
    .filter((item) => typeof item === "string");
}

export function listOf(setting: Setting): readonly Setting[] {
  return Array.isArray(setting) ? setting : [setting];
}
