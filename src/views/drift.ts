import { formatObject } from "../addresses/resource.ts";
import type { Drift } from "../project/drift/find.ts";
import { writeValue } from "../syntax/write.ts";
import type { JsonInput } from "../values/json.ts";
import { formatPath } from "../values/path.ts";
import type { Value } from "../values/value.ts";
import { unknownsAsNull } from "../values/walk.ts";
import { plainJson } from "./json/values.ts";
import { printable, type Style } from "./text/style.ts";

export function driftJson(drifts: readonly Drift[]): JsonInput {
  return drifts.map(({ address, isGone, differences }) => ({
    address: formatObject(address),
    deleted: isGone,
    attributes: differences.map(({ path, code, real }) => {
      const sensitive = code.deepMarks + real.deepMarks !== 0;
      return {
        path: formatPath(path).slice(1),
        sensitive,
        ...(!sensitive && { code: plainJson(code), real: plainJson(real) }),
      };
    }),
  }));
}

export function renderDrift({ address, isGone, differences }: Drift, style: Style): string {
  const lines = differences.map(
    ({ path, code, real }) => `  ${formatPath(path).slice(1)}\n    code: ${shown(code)}\n    real: ${shown(real)}\n`,
  );
  return `${style.bold(printable(formatObject(address)))}${isGone ? " has been deleted" : ""}\n${printable(lines.join(""))}`;
}

function shown(value: Value): string {
  if (value.deepMarks !== 0) return "(sensitive value)";
  return value.kind === "null" ? "(not set)" : writeValue(unknownsAsNull(value)).replaceAll("\n", "\n          ");
}
