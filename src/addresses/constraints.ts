import { fail } from "../diagnostics/diagnostic.ts";
import type { Range } from "../diagnostics/source.ts";
import { compareVersions, formatVersion, parseVersion, type Version } from "./version.ts";

/** In the order in which a lock file lists constraints on the same version. */
const OPERATORS = [">", ">=", "=", "~>", "<=", "<", "!="] as const;

export interface Constraint {
  readonly operator: (typeof OPERATORS)[number];
  readonly version: Version;
  /** How many of the version's numbers were written. With `~>`, the last of them may rise. */
  readonly precision: number;
}

/** All must hold. */
export type Constraints = readonly Constraint[];

export function parseConstraints(text: string, range?: Range): Constraints {
  return text.split(",").map((part) => {
    const written = part.trim();
    const symbol = /^(?:[<>!]=|~>|[<>=])/.exec(written)?.[0] ?? "";
    const versionText = written.slice(symbol.length).trimStart();
    const version = parseVersion(versionText);
    if (!version) {
      fail(
        "Invalid version constraint",
        `${JSON.stringify(text)} is not a version constraint. Write a version after one of =, !=, >, >=, <, <= and ~>, with commas between several, as in ">= 1.2.0, < 2.0.0".`,
        range,
      );
    }
    const operator = OPERATORS.find((candidate) => candidate === symbol) ?? "=";
    return { operator, version, precision: versionText.split(/[-+]/, 1)[0]!.split(".").length };
  });
}

/** For providers. A pre-release is allowed only when a constraint names it exactly. */
export function allows(constraints: Constraints, version: Version): boolean {
  if (version.prerelease !== "" && !constraints.some(({ operator }) => operator === "=")) return false;
  return constraints.every((constraint) => meets(constraint, version));
}

/** For modules and `required_version`, where the peers read `~> 1` as `>= 1` and not as `~> 1.0`. */
export function allowsModule(constraints: Constraints, version: Version): boolean {
  const isOpen = ({ operator, precision }: Constraint) => operator === "~>" && precision === 1;
  return allows(
    constraints.map((constraint) => (isOpen(constraint) ? { ...constraint, operator: ">=" } : constraint)),
    version,
  );
}

function meets({ operator, version: bound, precision }: Constraint, version: Version): boolean {
  const order = compareVersions(version, bound);
  switch (operator) {
    case "=":
      return order === 0;
    case "!=":
      return order !== 0;
    case ">":
      return order > 0;
    case ">=":
      return order >= 0;
    case "<":
      return order < 0;
    case "<=":
      return order <= 0;
    case "~>":
      return order >= 0 && version.major === bound.major && (precision < 3 || version.minor === bound.minor);
  }
}

/** Sorted and without repeats, as a lock file has them. */
export function formatConstraints(constraints: Constraints): string {
  const sorted = constraints.toSorted(
    (a, b) =>
      compareVersions(a.version, b.version) ||
      OPERATORS.indexOf(a.operator) - OPERATORS.indexOf(b.operator) ||
      b.precision - a.precision,
  );
  return [...new Set(sorted.map(formatConstraint))].join(", ");
}

function formatConstraint({ operator, version, precision }: Constraint): string {
  const text = formatVersion(version);
  if (operator === "=") return text;
  return `${operator} ${operator === "~>" && precision < 3 ? text.replace(/^(\d+\.\d+)\.0/, "$1") : text}`;
}
