// Random source text: valid files with untidy spacing, and small accidents to happen to them.
import fc from "fast-check";

const blank = fc.constantFrom("", "", " ", "   ", "\t", " /* c */ ");
const gap = fc.oneof(blank, blank, fc.constantFrom("\n", "\r\n", " # c\n", "\n\n  "));
const name = fc.constantFrom("a", "b-1", "größe", "in", "if", "e1", "_x", "list", "true", "null");
const operator = fc.constantFrom("||", "&&", "==", "!=", "<", "<=", ">", ">=", "+", " -", "*", " / ", "%");
const strip = fc.constantFrom("", "", "~");
const text = fc.constantFrom("", " ", "x", "$$x", "$${", "%%{", "\\n", "\\u00e9", "😀", "q\u0301", "}", "#");

/** Joins arbitraries and plain strings. */
function seq(...parts) {
  return fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((all) => all.join(""));
}

function several(item, separator) {
  return fc.array(item, { maxLength: 3 }).map((items) => items.join(separator));
}

const { file } = fc.letrec((tie) => {
  const expression = tie("expression");
  const spaced = seq(gap, expression, gap);
  const nested = (...choices) => fc.oneof({ maxDepth: 4, depthIdentifier: "source" }, ...choices);
  return {
    template: several(
      nested(
        text,
        seq("${", strip, spaced, strip, "}"),
        seq("%{", strip, " if ", spaced, strip, "}", tie("template"), "%{ else }", text, "%{endif", strip, "}"),
        seq("%{for k, v in ", spaced, "}", tie("template"), "%{", strip, " endfor }"),
      ),
      "",
    ),
    expression: nested(
      fc.oneof(name, fc.constantFrom("0", "1.50", "1e3", '"x"')),
      seq('"', tie("template"), '"'),
      seq('"${', spaced, '}"'),
      seq("(", fc.constantFrom("<<E\n", "<<-E\n"), "  ", tie("template"), "\n  E\n", gap, ")"),
      seq("(", spaced, ")"),
      seq(expression, blank, operator, blank, expression),
      seq(fc.constantFrom("-", "!"), blank, expression),
      seq(expression, blank, "?", blank, expression, " :", blank, expression),
      seq(
        name,
        several(seq(blank, fc.oneof(fc.constantFrom(".a", " . 0 ", "[*]", "[true]"), seq("[", spaced, "]"))), ""),
      ),
      seq(fc.constantFrom("f", "provider :: p :: f"), blank, "(", several(spaced, ","), ")"),
      seq("[", several(spaced, ","), "]"),
      seq("{", gap, several(seq(name, blank, fc.constantFrom("=", ":"), blank, expression, blank), "\n"), "}"),
      seq("[for v in ", spaced, " : ", spaced, " if ", spaced, "]"),
      seq("{for k, v in ", spaced, " : ", spaced, "=>", spaced, fc.constantFrom("", " ..."), "}"),
    ),
    file: fc
      .array(
        nested(
          seq(blank, "=", blank, expression, blank),
          seq(several(fc.constantFrom(" x", ' "a$b"', '"\\u0041"'), " "), blank, "{\n", tie("file"), blank, "}"),
          seq(" {", blank, name, " =", blank, expression, blank, "}"),
        ).chain((item) => seq(item, fc.constantFrom("\n", "\n\n", "\r\n", " # note\n", "\n// line\n"))),
        { maxLength: 4 },
      )
      .map((items) => items.map((item, index) => `${"n".repeat(index + 1)}${item}`).join("")),
  };
});

export const nativeFile = file;

export const jsonFile = fc
  .tuple(fc.jsonValue({ maxDepth: 3 }), file)
  .map(([value, code]) => JSON.stringify({ a: code, locals: [{ a: value }], resource: { t: { n: value } } }, null, 1));

const FRAGMENTS = [
  ..."\"'\\{}[](),.:=?*-!~$#\n\r\t\0é😀\ufeff\udfff",
  "${",
  "%{",
  "/*",
  "<<E\n",
  "\nE\n",
  "...",
  "for ",
  "1e",
];

/** `original` with a few pieces cut, inserted or repeated. */
export function damaged(original) {
  const edit = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom("", "repeat", ...FRAGMENTS));
  return fc.tuple(original, fc.array(edit, { minLength: 1, maxLength: 3 })).map(([start, edits]) =>
    edits.reduce((text, [place, cut, fragment]) => {
      // By code point: a decoded file never holds half of a surrogate pair.
      const characters = [...text];
      const at = place % (characters.length + 1);
      return characters
        .toSpliced(at, cut, fragment === "repeat" ? characters.slice(at >> 1, at).join("") : fragment)
        .join("");
    }, start),
  );
}
