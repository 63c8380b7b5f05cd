import { defineResource } from "../define/definition.ts";
import { Shapes } from "../define/shapes.ts";
import { generated, keepers, size } from "./attributes.ts";
import { pick } from "./draw.ts";
import { ADJECTIVES, ADVERBS, ANIMALS } from "./pet-words.ts";

const text = { shape: Shapes.string, forcesReplacement: true } as const;

export const pet = defineResource({
  description: "A random name that is easy to say, such as calm-otter.",
  attributes: {
    keepers,
    length: { ...size(-Infinity, "How many words to use."), default: 2 },
    prefix: { ...text, optional: true, description: "A word to start with." },
    separator: { ...text, default: "-", description: "What stands between the words." },
    id: generated("The name."),
  },
  create({ length, prefix, separator }) {
    const adverbs = Array.from({ length: length - 2 }, () => pick(ADVERBS));
    const words = length === 1 ? [pick(ANIMALS)] : [...adverbs, pick(ADJECTIVES), pick(ANIMALS)];
    return { id: (prefix ? prefix + separator : "") + words.join(separator.toLowerCase()) };
  },
});
