// What may be shown of an object, and what may be said about it.
import { fail } from "../../diagnostics/diagnostic.ts";
import { secretHider } from "../../engine/run/replies.ts";
import { storedOrUnknown } from "../../engine/stored.ts";
import type { State } from "../../state/model.ts";
import { Values } from "../../values/construct.ts";
import { mark, markedPaths } from "../../values/marks.ts";
import { formatPath, valueAt } from "../../values/path.ts";
import type { BlockSchema } from "../../values/schema.ts";
import { markSensitiveAttributes, writeOnlyPaths } from "../../values/schema-values.ts";
import { SENSITIVE, type Value } from "../../values/value.ts";
import { childValues, mapChildren } from "../../values/walk.ts";
import type { ResourceType } from "./folder.ts";

/**
 * The attributes of a state's one object, or undefined if it has none that the present schema can read. Providers copy
 * arguments into other attributes, so a string that repeats a sensitive one, or one in `given`, is marked too.
 */
export function attributesIn(state: State, type: ResourceType, given: readonly Value[] = []): Value | undefined {
  const [stored] = state.objects.values();
  const value = storedOrUnknown(stored, type.schema());
  if (value.kind === "unknown") return undefined;
  if ([value, ...given].every(({ deepMarks }) => deepMarks === 0)) return value;
  const hide = hiderOf([value, ...given]);
  const withCopiesMarked = (part: Value): Value =>
    part.kind === "string" && hide(part.value) !== part.value
      ? mark(part, SENSITIVE)
      : mapChildren(part, withCopiesMarked);
  return withCopiesMarked(value);
}

/** Also hides a secret as a message would quote it, and without the line break that a file ends in. */
export function hiderOf(values: readonly Value[]): (text: string) => string {
  const spellings = values
    .flatMap((value) => (value.kind === "string" && value.marks !== 0 ? value.value : []))
    .flatMap((text) => [text.trim(), JSON.stringify(text.trim()).slice(1, -1)]);
  return secretHider([...values, ...spellings.map((text) => mark(Values.string(text), SENSITIVE))]);
}

/** The value with null for each sensitive part. */
export function publicPart(value: Value): Value {
  if (value.deepMarks === 0) return value;
  return value.marks === 0 ? mapChildren(value, publicPart) : Values.null(value.type);
}

/** Refuses a sensitive or write-only argument that was given in the open. */
export function refuseOpenSecrets(given: Value, block: BlockSchema): void {
  const open = publicPart(given);
  const guarded = [...markedPaths(markSensitiveAttributes(open, block), SENSITIVE), ...writeOnlyPaths(open, block)];
  const exposed = guarded.find((path) => holdsData(valueAt(open, path)!));
  if (exposed) {
    const name = formatPath(exposed).slice(1);
    fail("Sensitive argument in the open", `${name} is sensitive. Put it in a Secret, and name that in spec.refs.`);
  }
}

function holdsData(value: Value): boolean {
  return "value" in value || childValues(value).some(holdsData);
}
