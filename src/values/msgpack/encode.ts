import { isSequence } from "../construct.ts";
import { partsOf } from "../containers.ts";
import { compareNumbers, formatNumber, fromDouble, isWhole, type Num, toBigInt, toDouble } from "../number.ts";
import { safePrefix } from "../refinements.ts";
import { typeToJsonText } from "../type-json.ts";
import { childType } from "../type-relations.ts";
import type { Type } from "../types.ts";
import type { MappingValue, Refinements, SequenceValue, Value } from "../value.ts";
import { REFINED_UNKNOWN, REFINEMENT_KEYS } from "./format.ts";
import { MsgpackWriter } from "./writer.ts";

/** Readers refuse refinements of more than 1 KiB, and a UTF-16 unit takes at most three bytes. */
const LONGEST_PREFIX = 255;
/** A guess that spares most values the growing of their buffer. */
const BYTES_A_PART = 64;
const ZERO = Uint8Array.of(0);

/** The plugin protocol's form of a value that conforms to `type`. Ignores marks. */
export function encodeMsgpack(value: Value, type: Type): Buffer {
  const writer = new MsgpackWriter(BYTES_A_PART * Math.min(1 + partsOf(value), 1000));
  writeValue(writer, value, type);
  return writer.finish();
}

function writeValue(writer: MsgpackWriter, value: Value, type: Type | undefined): void {
  if (type?.kind === "dynamic" && value.type.kind !== "dynamic") {
    writer.arrayOf(2);
    writer.binaryText(typeToJsonText(value.type));
    writeValue(writer, value, undefined);
  } else if (value.kind === "string") writer.string(value.value);
  else if (value.kind === "null") writer.nil();
  else if (value.kind === "unknown") writeUnknown(writer, value.refinements);
  else if (value.kind === "number") writeNumber(writer, value.value);
  else if (value.kind === "bool") writer.bool(value.value);
  else writeContainer(writer, value, type);
}

function writeContainer(writer: MsgpackWriter, value: SequenceValue | MappingValue, type: Type | undefined): void {
  if (isSequence(value)) {
    writer.arrayOf(value.items.length);
    value.items.forEach((item, i) => writeValue(writer, item, type && childType(type, i)));
  } else {
    writer.mapOf(value.entries.size);
    value.entries.forEach((child, key) => {
      writer.string(key);
      writeValue(writer, child, type && childType(type, key));
    });
  }
}

function writeNumber(writer: MsgpackWriter, n: Num): void {
  const whole = typeof n === "number" ? n : toBigInt(n);
  if (whole !== undefined && whole >= -(2 ** 63) && whole < 2 ** 63) writer.integer(whole);
  else if (!isWhole(n) && compareNumbers(fromDouble(toDouble(n)), n) === 0) writer.double(toDouble(n));
  else writer.string(formatNumber(n));
}

function writeUnknown(writer: MsgpackWriter, refinements: Refinements): void {
  const present = REFINEMENT_KEYS.filter((name) =>
    name === "maxLength" ? refinements[name] !== undefined : refinements[name],
  );
  if (present.length === 0) return writer.extension(0, ZERO);
  const inner = new MsgpackWriter(BYTES_A_PART);
  inner.mapOf(present.length);
  for (const name of present) {
    inner.integer(REFINEMENT_KEYS.indexOf(name) + 1);
    writeRefinement(inner, refinements[name]!);
  }
  writer.extension(REFINED_UNKNOWN, inner.finish());
}

function writeRefinement(writer: MsgpackWriter, fact: NonNullable<Refinements[keyof Refinements]>): void {
  if (typeof fact === "boolean") writer.bool(!fact);
  else if (typeof fact === "number") writer.integer(fact);
  else if (typeof fact === "string") {
    writer.string(fact.length > LONGEST_PREFIX ? safePrefix(fact.slice(0, LONGEST_PREFIX)) : fact);
  } else {
    writer.arrayOf(2);
    writeNumber(writer, fact.value);
    writer.bool(fact.inclusive);
  }
}
