import { defineResource } from "../define/definition.ts";
import { ProviderError } from "../define/provider-error.ts";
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
    if (version > 0) return assumedRecipe(stored.result ?? "", stored);
    const detail = "This random_string has schema version 0. Remove it from the state, and import its result.";
    throw new ProviderError("The stored object is too old", detail);
  },
});
