// The attributes that the random resources share.
import { Shapes } from "../define/shapes.ts";
import { atLeast, entriesDiffer, needsPlugin } from "../rules.ts";

export const keepers = {
  shape: Shapes.map(Shapes.string),
  optional: true,
  description: "Values whose change makes a new result.",
  forcesReplacement: entriesDiffer,
} as const;

export const seed = {
  shape: Shapes.string,
  optional: true,
  forcesReplacement: true,
  description: "Makes the result repeatable. Only the real plugin can make such a result.",
} as const;

/** Only a new object is refused: one that the plugin made with a seed is kept like any other. */
export function refuseSeed(change: {
  readonly prior: unknown;
  readonly config: { readonly seed: unknown };
}): undefined {
  if (!change.prior && change.config.seed) throw needsPlugin("Only the real plugin knows what a seed gives", "seed");
}

export const generated = (description: string) =>
  ({ shape: Shapes.string, computed: true, stable: true, description }) as const;

const LARGEST_SIZE = 2 ** 20;

/** How many of something to generate. */
export const size = (least: number, description: string) =>
  ({
    shape: Shapes.integer,
    forcesReplacement: true,
    description,
    check(count: number) {
      if (count > LARGEST_SIZE) throw needsPlugin(`It generates at most ${LARGEST_SIZE} of anything`);
      return atLeast(least)(count);
    },
  }) as const;
