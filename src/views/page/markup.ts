import { replaceTags } from "../text/tagged.ts";

/** Text that is HTML already. Anything else that goes into a template is escaped. */
export class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | string | number | false | undefined | readonly Part[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

function toHtml(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (typeof part === "object") return part.map(toHtml).join("");
  return part === false || part === undefined
    ? ""
    : String(part).replace(/[&<>"']/g, (character) => ENTITIES[character]!);
}

/** Not called `html`, which would have the formatter lay out the white space inside. */
export function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.map((text, index) => text + toHtml(parts[index])).join(""));
}

/** Text in `TAGGING_STYLE`, with its paints as classes. */
export function painted(text: string): Markup {
  return new Markup(replaceTags(toHtml(text), (name) => `<span class="${name}">`, "</span>"));
}
