import { evaluate } from "../../src/language/evaluate.ts";
import { valueScope } from "../../src/language/value-scope.ts";
import { parseExpression } from "../../src/syntax/parse.ts";
import { impliedValue } from "../../src/values/json-codec.ts";
import { parseJson } from "../../src/values/json.ts";
import { mapEntries } from "../../src/values/key-order.ts";

/** `variables` are plain data, and `dir` is both the working folder and the home folder. */
export function evaluateText(text, { dir = ".", variables = {} } = {}) {
  const host = { dir, home: dir, impure: (_call, compute) => compute() };
  const values = mapEntries(parseJson(JSON.stringify(variables)), impliedValue);
  return evaluate(parseExpression({ name: "test", text }), valueScope(values, host));
}
