import { fail } from "../diagnostics/diagnostic.ts";
import { LIMITS } from "../diagnostics/limits.ts";
import type { Range } from "../diagnostics/source.ts";

/** Levels of an expression's tree. Operators add levels without brackets, and whatever walks a tree recurses. */
export const TREE_DEPTH = 4 * LIMITS.nesting;

export function failTooNested(range: Range): never {
  const detail = `Brackets, blocks and templates nest up to ${LIMITS.nesting} levels. Move inner parts to local values.`;
  return fail("Nested too deeply", detail, range);
}

export function failTooDeep(range: Range): never {
  const detail = `An expression chains up to ${TREE_DEPTH} operations. Move parts of it to local values.`;
  return fail("Nested too deeply", detail, range);
}
