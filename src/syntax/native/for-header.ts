import type { Expression, For } from "../tree.ts";
import type { Cursor } from "./cursor.ts";

/** Templates and expressions hold each other; the parser of expressions is passed down as this. */
export type ExpressionParser = (cursor: Cursor) => Expression;

export type ForHeader = Pick<For, "keyName" | "valueName" | "collection">;

export const INVALID_FOR = 'Invalid "for"';

/** What follows the keyword in a `for` expression or directive: `key, value in collection`. */
export function forHeader(cursor: Cursor, expression: ExpressionParser): ForHeader {
  const advice = 'Write "for item in collection" or "for key, item in collection". A key named "for" needs quotes.';
  const first = cursor.textOf(cursor.expect("name", INVALID_FOR, advice));
  const second = cursor.take(",") ? cursor.textOf(cursor.expect("name", INVALID_FOR, advice)) : undefined;
  if (!cursor.takeKeyword("in")) cursor.fail(INVALID_FOR, advice);
  return {
    keyName: second === undefined ? undefined : first,
    valueName: second ?? first,
    collection: expression(cursor),
  };
}
