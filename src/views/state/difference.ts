// How two states differ, for people. No secret is shown.
import { formatProviderConfig } from "../../addresses/provider.ts";
import { formatObject } from "../../addresses/resource.ts";
import type { StateDifference } from "../../project/state/commands/history.ts";
import type { StoredObject, StoredOutput } from "../../state/model.ts";
import { storedEchoes } from "../../state/secrets.ts";
import { Values } from "../../values/construct.ts";
import { isJsonObject, type Json, sameJson } from "../../values/json.ts";
import { mark } from "../../values/marks.ts";
import { Redactor } from "../../values/redactor.ts";
import { Types } from "../../values/types.ts";
import { SENSITIVE, type Value } from "../../values/value.ts";
import { compareObjects } from "../diff/blocks.ts";
import { compareValues } from "../diff/values.ts";
import { findEchoes, hideCopiedInput, type ObjectValues } from "../secrets.ts";
import { blockHeader } from "../text/change.ts";
import { actionSymbol, renderDiff } from "../text/diff.ts";
import { objectValuesOf } from "../text/resource.ts";
import { printable, type Style } from "../text/style.ts";

type ObjectPair = StateDifference["objects"][number];

const HEADLINES = { create: "is added", update: "differs", delete: "is dropped" };

export function renderDifference(difference: StateDifference, style: Style): string {
  const { objects, outputs, before, after } = difference;
  if (objects.length + outputs.length === 0) return "The two states hold the same resources and outputs.\n";
  const allValues = objects.map((pair) => objectValuesOfPair(pair, difference.schemas));
  const known = allValues.filter((objectValues) => objectValues !== undefined);
  const redactor = new Redactor([
    ...findEchoes(known),
    ...[before, after].flatMap(({ objects }) => storedEchoes(objects.values())),
    ...difference.secrets,
  ]);
  const sections = objects.map((pair, index) => renderPair(pair, allValues[index], redactor, style));
  const lines = outputs.map((name) =>
    renderOutput(name, before.outputs.get(name), after.outputs.get(name), redactor, style),
  );
  if (lines.length > 0) sections.push(`Outputs:\n${lines.join("\n")}`);
  const count = (action: string) => objects.filter((pair) => actionOf(pair) === action).length;
  const total = `In the state: ${count("create")} added, ${count("update")} different, ${count("delete")} dropped.`;
  return `${[...sections, style.bold(total)].join("\n\n")}\n`;
}

function actionOf({ before, after }: { before: unknown; after: unknown }) {
  return before ? (after ? "update" : "delete") : "create";
}

/** Undefined unless one schema fits both sides. */
function objectValuesOfPair(
  { before, after }: ObjectPair,
  schemas: StateDifference["schemas"],
): ObjectValues | undefined {
  const stored = (after ?? before)!;
  const schema = schemas.get(stored);
  if (!schema || (before && schemas.get(before) !== schema)) return undefined;
  const values = [before, after].map((side) => (side ? objectValuesOf(side, schema).values[0]! : Values.dynamicNull));
  return { provider: stored.provider.provider, schema: schema.block, values };
}

function renderPair(
  pair: ObjectPair,
  objectValues: ObjectValues | undefined,
  redactor: Redactor,
  style: Style,
): string {
  const { address } = (pair.after ?? pair.before)!;
  const action = actionOf(pair);
  const notes = pair.before && pair.after ? notesOn(pair.before, pair.after, !objectValues) : [];
  const lines = [`${style.bold(`  # ${formatObject(address)}`)} ${HEADLINES[action]}`];
  lines.push(...notes.map((note) => `  # (${printable(note)})`));
  if (objectValues) {
    const [before, after] = hideCopiedInput(objectValues).map((value) => redactor.value(value));
    const block = renderDiff(compareObjects(before!, after!, objectValues.schema), { style, depth: 0 });
    lines.push(`${actionSymbol(action, style)} ${blockHeader(address)} ${block}`);
  }
  return lines.join("\n");
}

function notesOn(before: StoredObject, after: StoredObject, namesAttributes: boolean): string[] {
  const changed = namesAttributes ? changedAttributes(before, after) : [];
  const [oldProvider, newProvider] = [before, after].map(({ provider }) => formatProviderConfig(provider));
  return [
    changed.length > 0 && `in ${changed.join(", ")}`,
    before.tainted !== after.tainted && (after.tainted ? "becomes tainted" : "is no longer tainted"),
    oldProvider !== newProvider && `${oldProvider} -> ${newProvider}`,
    String(before.dependencies) !== String(after.dependencies) && "its dependencies differ",
  ].filter((note) => note !== false);
}

function changedAttributes(...sides: [StoredObject, StoredObject]): string[] {
  const [before, after] = sides.map(({ attributes }) =>
    isJsonObject(attributes) ? attributes : new Map<string, Json>(),
  );
  const names = new Set([...before!.keys(), ...after!.keys()]);
  return [...names].filter((name) => !sameJson(before!.get(name) ?? null, after!.get(name) ?? null));
}

function renderOutput(
  name: string,
  before: StoredOutput | undefined,
  after: StoredOutput | undefined,
  redactor: Redactor,
  style: Style,
): string {
  const shown = (output: StoredOutput | undefined): Value | undefined =>
    output && mark(redactor.value(output.value), output.sensitive ? SENSITIVE : 0);
  const diff = compareValues({ before: shown(before), after: shown(after) }, Types.dynamic);
  return `${actionSymbol(actionOf({ before, after }), style)} ${printable(name)} = ${renderDiff(diff, { style, depth: 0 })}`;
}
