import { defineResource } from "../define/definition.ts";
import { ProviderError } from "../define/provider-error.ts";
import { Shapes } from "../define/shapes.ts";
import { invalidId, wholeNumber } from "../rules.ts";
import { generated, keepers, refuseSeed, seed } from "./attributes.ts";
import { upTo } from "./draw.ts";

const bound = { shape: Shapes.int64, required: true, forcesReplacement: true } as const;

export const integer = defineResource({
  description: "A random whole number from a range.",
  attributes: {
    keepers,
    seed,
    min: { ...bound, description: "The least possible result." },
    max: { ...bound, description: "The greatest possible result." },
    result: { ...generated("The number."), shape: Shapes.int64 },
    id: generated("The number, as a string."),
  },
  plan: refuseSeed,
  create({ min, max }) {
    if (max < min) throw new ProviderError("Empty range", 'Make "max" at least as great as "min".', "max");
    const result = min + upTo(max - min);
    return { result, id: String(result) };
  },
  import(text) {
    const parts = text.split(",");
    const [result, min, max] = parts.map(wholeNumber);
    if (parts.length > 4 || [result, min, max].includes(undefined)) throw invalidId("RESULT,MIN,MAX[,SEED]");
    return { id: parts[0], result, min, max, seed: parts[3] };
  },
});
