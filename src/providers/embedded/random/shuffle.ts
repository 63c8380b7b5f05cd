import { defineResource } from "../define/definition.ts";
import { Shapes } from "../define/shapes.ts";
import { generated, keepers, refuseSeed, seed, size } from "./attributes.ts";
import { shuffled } from "./draw.ts";

const strings = Shapes.list(Shapes.string);

export const shuffle = defineResource({
  description: "A list of strings in a random order.",
  attributes: {
    keepers,
    seed,
    input: { shape: strings, required: true, forcesReplacement: true, description: "The strings to shuffle." },
    result_count: { ...size(0, "How many to give. None repeats until all are used."), optional: true },
    result: { ...generated("The shuffled strings."), shape: strings },
    id: generated('Always "-".'),
  },
  plan: refuseSeed,
  create({ input, result_count }) {
    const count = input.length === 0 ? 0 : (result_count ?? input.length);
    const rounds = Array.from({ length: count && Math.ceil(count / input.length) }, () => shuffled(input));
    return { id: "-", result: rounds.flat().slice(0, count) };
  },
});
