// How a resource block is to be edited so that it takes a real value, or leaves an argument alone.
import { placeOf } from "../../config/duplicates.ts";
import { fail } from "../../diagnostics/diagnostic.ts";
import type { Range } from "../../diagnostics/source.ts";
import { memberNamed, type Members } from "../../engine/objects/members.ts";
import { appendLines, type Edit, removeItem, replace } from "../../syntax/edit.ts";
import { isIdentifier } from "../../syntax/identifier.ts";
import type { Expression, NativeBody, ObjectConstructor } from "../../syntax/tree.ts";
import { childrenOf } from "../../syntax/visit.ts";
import { quoteString, writeValue } from "../../syntax/write.ts";
import { formatPath, plainKey } from "../../values/path.ts";
import type { Path } from "../../values/value.ts";
import type { Difference } from "./find.ts";

/** What is to be added to one pair of braces. Gathered, since a block on one line can be opened up only once. */
type Additions = Map<NativeBody | ObjectConstructor, string[]>;

export function adoptionEdits(body: NativeBody, schema: Members, differences: readonly Difference[]): Edit[] {
  const additions: Additions = new Map();
  const edits = differences.flatMap((difference) => {
    if (difference.real.deepMarks !== 0)
      refuse(
        difference,
        "is sensitive, and does not belong in the code. Put it where the code gets it from",
        body.range,
      );
    return adoptInBody(body, schema, difference.path, difference, additions);
  });
  return [
    ...edits,
    ...[...additions].flatMap(([braces, lines]) => appendLines(braces.range, contentOf(braces), lines.join("\n"))),
  ];
}

function adoptInBody(
  body: NativeBody,
  schema: Members,
  [step, ...rest]: Path,
  difference: Difference,
  additions: Additions,
): Edit[] {
  const name = String(step);
  const { attribute, nest } = memberNamed(schema, name);
  if (attribute !== undefined) {
    const written = body.attributes.get(name)?.value;
    if (written) return adoptInExpression(written, rest, difference, additions);
    if (rest.length > 0)
      refuse(difference, "is part of a value that the code does not set. Set the whole argument", body.range);
    return add(additions, body, name, difference);
  }
  const dynamic = body.blocks.find(({ type, labels }) => type === "dynamic" && labels[0] === name);
  if (dynamic)
    refuse(
      difference,
      `comes from the dynamic block at ${placeOf(dynamic.header)}. Change what that is made from`,
      dynamic.header,
    );
  const isOne = nest?.nesting === "single" || nest?.nesting === "group";
  const [index, inner] = isOne ? [undefined, rest] : [rest[0], rest.slice(1)];
  const block = body.blocks.filter(({ type }) => type === name)[index === undefined ? 0 : Number(plainKey(index))];
  if (!nest || inner.length === 0 || block?.body.kind !== "native")
    refuse(difference, "differs by whole blocks. Add or remove those yourself", body.range);
  return adoptInBody(block.body, nest.members, inner, difference, additions);
}

function adoptInExpression(
  expression: Expression,
  [step, ...rest]: Path,
  difference: Difference,
  additions: Additions,
): Edit[] {
  const { file, start, end } = expression.range;
  const isOpen = expression.kind === "object" && expression.items.every(({ key }) => key.kind === "literal");
  if (step === undefined ? !isLiteral(expression) : !isOpen) {
    refuse(
      difference,
      `comes from ${file.text.slice(start, end).split("\n")[0]}, at ${placeOf(expression.range)}. Change it where that gets its value`,
      expression.range,
    );
  }
  if (step === undefined || expression.kind !== "object") {
    // A heredoc's range may take in the end of its last line.
    return [
      replace({ file, start, end: start + file.text.slice(start, end).trimEnd().length }, writeValue(difference.real)),
    ];
  }
  const key = String(plainKey(step));
  const item = expression.items.findLast(
    (one) => one.key.kind === "literal" && one.key.value.kind === "string" && one.key.value.value === key,
  );
  if (item === undefined) return add(additions, expression, key, difference);
  if (rest.length > 0 || difference.real.kind !== "null" || !isLiteral(item.value))
    return adoptInExpression(item.value, rest, difference, additions);
  return [removeItem({ file, start: item.key.range.start, end: item.value.range.end })];
}

function add(
  additions: Additions,
  braces: NativeBody | ObjectConstructor,
  name: string,
  difference: Difference,
): Edit[] {
  if (difference.real.kind === "null")
    refuse(difference, "is not set here, so it is a default of the provider's. Ignore it, or revert it", braces.range);
  const line = `${isIdentifier(name) && name !== "for" ? name : quoteString(name)} = ${writeValue(difference.real)}`;
  additions.set(braces, [...(additions.get(braces) ?? []), line]);
  return [];
}

function isLiteral(expression: Expression): boolean {
  return (
    ["literal", "tuple", "object", "unary", "template"].includes(expression.kind) &&
    [...childrenOf(expression)].every(isLiteral)
  );
}

function contentOf(braces: NativeBody | ObjectConstructor): Range[] {
  const parts =
    braces.kind === "object" ? braces.items.map(({ key }) => key) : [...braces.attributes.values(), ...braces.blocks];
  return parts.map(({ range }) => range).sort((a, b) => a.start - b.start);
}

function refuse({ path }: Difference, reason: string, range: Range): never {
  return fail("The value cannot be adopted", `${formatPath(path).slice(1)} ${reason}. Nothing was changed.`, range);
}

export function ignoringEdits(body: NativeBody, differences: readonly Difference[]): Edit[] {
  const entries = differences.map(({ path }) => path.map(formatStep).join("").slice(1)).join(", ");
  const lifecycle = body.blocks.find(({ type }) => type === "lifecycle")?.body;
  if (lifecycle?.kind !== "native")
    return appendLines(body.range, contentOf(body), `lifecycle {\n  ignore_changes = [${entries}]\n}`);
  const list = lifecycle.attributes.get("ignore_changes")?.value;
  if (list?.kind !== "tuple")
    return appendLines(lifecycle.range, contentOf(lifecycle), `ignore_changes = [${entries}]`);
  const last = list.items.at(-1)?.range.end;
  const at = last ?? list.range.start + 1;
  return [{ file: list.range.file, start: at, end: at, text: last === undefined ? entries : `, ${entries}` }];
}

function formatStep(step: Path[number]): string {
  return typeof step === "string" ? `.${step}` : `[${writeValue(step.key)}]`;
}
