import { defineResource } from "../define/definition.ts";
import { needsPlugin } from "../rules.ts";
import { generated } from "./attributes.ts";
import { assumedRecipe, checkRecipe, generate, planDigits, STORED_RECIPE } from "./characters.ts";

export const string = defineResource({
  description: "A random string, which is not kept secret.",
  version: 2,
  attributes: { ...STORED_RECIPE, id: generated("The string."), result: generated("The string.") },
  validate: checkRecipe,
  plan: planDigits,
  create(recipe) {
    const result = generate(recipe);
    return { id: result, result };
  },
  import: (id) => ({ ...assumedRecipe(id), id, result: id }),
  upgrade(stored, version) {
    if (version === 0) throw needsPlugin("Only releases before 3.4 read a random_string of schema version 0");
    return assumedRecipe(stored.result ?? "", stored);
  },
});
