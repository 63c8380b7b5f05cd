import { defineResource, defineSource } from "../define/definition.ts";
import { generated } from "./attributes.ts";
import { assumedRecipe, checkRecipe, generate, planDigits, RECIPE, STORED_RECIPE } from "./characters.ts";

const description = "A random string, which is kept out of the output.";

const secrets = {
  result: { ...generated("The password."), sensitive: true },
  bcrypt_hash: { ...generated("A bcrypt hash of the password's first 72 bytes."), sensitive: true },
} as const;

export const password = defineResource({
  description,
  version: 3,
  attributes: { ...STORED_RECIPE, ...secrets, id: generated('Always "none".') },
  validate: checkRecipe,
  plan: planDigits,
  create: async (recipe) => ({ id: "none", ...(await withHash(generate(recipe))) }),
  import: async (id) => ({ id: "none", ...assumedRecipe(id), ...(await withHash(id)) }),
  async upgrade(stored, version) {
    const result = stored.result ?? "";
    // Version 0 had no hash, and some releases with version 2 stored that of another password.
    const keepsHash = version === 1 || (await (await import("bcryptjs")).compare(result, stored.bcrypt_hash ?? ""));
    return { ...assumedRecipe(result, stored), ...(!keepsHash && (await withHash(result))) };
  },
});

export const ephemeralPassword = defineSource({
  description,
  attributes: { ...RECIPE, ...secrets },
  validate: checkRecipe,
  read: (recipe) => withHash(generate(recipe)),
});

/** With the plugin's cost and its "2a" prefix. */
async function withHash(result: string) {
  const { genSaltSync, hash } = await import("bcryptjs");
  return { result, bcrypt_hash: await hash(result, genSaltSync(10).replace(/^\$2b/, "$2a")) };
}
