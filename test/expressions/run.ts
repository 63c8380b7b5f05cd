// Evaluates generated source text. A mistake gives undefined.
import { attempt } from "../../src/diagnostics/diagnostic.ts";
import { valueScope } from "../../src/language/value-scope.ts";
import { evaluate } from "../../src/language/evaluate.ts";
import { parseExpression } from "../../src/syntax/parse.ts";
import { Values } from "../../src/values/construct.ts";
import { INPUTS } from "./generate.ts";

const HOST = { dir: ".", home: undefined, impure: (_call, compute) => compute() };
const parse = (text) => parseExpression({ name: "generated", text });
const KNOWN = Object.entries(INPUTS).map(([name, text]) => [name, evaluate(parse(text), valueScope(new Map(), HOST))]);

/** `change` may replace the value of each input. */
export function run(text, change = (value, _name) => value) {
  const local = Values.object(new Map(KNOWN.map(([name, value]) => [name, change(value, name)])));
  return attempt(
    () => {},
    () => evaluate(parse(text), valueScope(new Map([["local", local]]), HOST)),
  );
}
