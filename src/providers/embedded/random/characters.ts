// What random_string and random_password share: the rules for their characters.
import { type Draft, type Inputs, type PlannedChange, type State, UNKNOWN } from "../define/definition.ts";
import { ProviderError } from "../define/provider-error.ts";
import { Shapes } from "../define/shapes.ts";
import { keepers, size } from "./attributes.ts";
import { pick, shuffled } from "./draw.ts";

const use = (what: string) =>
  ({ shape: Shapes.bool, default: true, forcesReplacement: true, description: `Whether to use ${what}.` }) as const;
const fewest = (what: string) => ({ ...size(0, `The fewest ${what} in the result.`), default: 0 }) as const;

export const RECIPE = {
  length: { ...size(1, "How many characters to generate."), required: true },
  upper: use("capital letters"),
  lower: use("small letters"),
  numeric: use("digits"),
  special: use("special characters"),
  min_upper: fewest("capital letters"),
  min_lower: fewest("small letters"),
  min_numeric: fewest("digits"),
  min_special: fewest("special characters"),
  override_special: {
    shape: Shapes.string,
    optional: true,
    description: "The special characters, in place of !@#$%&*()-_=+[]{}<>:?",
    // Early releases stored an empty string for none.
    forcesReplacement: (prior: string | null, planned: unknown) => prior !== "" || planned !== null,
  },
} as const;

export const STORED_RECIPE = {
  ...RECIPE,
  keepers,
  number: { ...use("digits"), deprecated: 'Use "numeric" instead.' },
} as const;

const MINIMUMS = ["min_upper", "min_lower", "min_numeric", "min_special"] as const;

export function checkRecipe(config: Draft<typeof RECIPE> & { readonly number?: unknown }): void {
  const { length, upper, lower, special, numeric, number } = config;
  const minimums = MINIMUMS.map((name) => config[name] ?? 0);
  if (typeof length === "number" && minimums.every((count) => count !== UNKNOWN)) {
    const needed = minimums.reduce((sum, count) => sum + count);
    const detail = `The "min_" arguments ask for ${needed} characters. Make the length at least that, or lower them.`;
    if (length < needed) throw new ProviderError("Length too short", detail, "length");
  }
  if ([upper, lower, special].every((used) => used === false) && [numeric, number].includes(false)) {
    throw new ProviderError("No characters to use", "Set one of upper, lower, numeric and special to true.");
  }
}

/** "number" is the old name of "numeric", so each follows the other. */
export function planDigits({ config: { number, numeric } }: Pick<PlannedChange<typeof STORED_RECIPE>, "config">) {
  if (typeof number === "boolean" && numeric === !number) {
    throw new ProviderError("Conflicting arguments", '"number" and "numeric" differ. Remove "number".', "number");
  }
  return { number: number ?? numeric ?? true, numeric: numeric ?? number ?? true } as const;
}

export function generate(recipe: Inputs<typeof RECIPE>): string {
  const kinds = [
    ["ABCDEFGHIJKLMNOPQRSTUVWXYZ", recipe.upper, recipe.min_upper],
    ["abcdefghijklmnopqrstuvwxyz", recipe.lower, recipe.min_lower],
    ["0123456789", recipe.numeric, recipe.min_numeric],
    [recipe.override_special || "!@#$%&*()-_=+[]{}<>:?", recipe.special, recipe.min_special],
  ] as const;
  const draw = (from: readonly string[], length: number) => Array.from({ length }, () => pick(from));
  const owed = kinds.flatMap(([characters, , count]) => draw([...characters], count));
  const allowed = kinds.flatMap(([characters, used]) => (used ? [...characters] : []));
  return shuffled([...owed, ...draw(allowed, recipe.length - owed.length)]).join("");
}

/** For a result whose recipe is not all known, as after an import: the defaults stand in for the rest. */
export function assumedRecipe(result: string, stored: Partial<State<typeof STORED_RECIPE>> = {}) {
  const digits = stored.number ?? true;
  return {
    length: stored.length ?? Buffer.byteLength(result),
    upper: stored.upper ?? true,
    lower: stored.lower ?? true,
    special: stored.special ?? true,
    number: digits,
    numeric: digits,
    ...Object.fromEntries(MINIMUMS.map((name) => [name, stored[name] ?? 0])),
  };
}
