// Reads and writes scenario files: steps, then "-- NAME --" files, then "-- recorded --".
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const TOOLS = ["tofu", "terraform"];
const RECORDED = "-- recorded --\n";
const CASES = fileURLToPath(new URL("../cases", import.meta.url));

export function loadScenarios() {
  const files = fs.readdirSync(CASES, { recursive: true }).filter((file) => file.endsWith(".txt"));
  return files.sort().map((file) => loadScenario(path.join(CASES, file)));
}

// Splits at blanks. Single and double quotes group; there are no escapes and no expansion.
function splitWords(line) {
  const words = line.match(/(?:'[^']*'|"[^"]*"|[^\s'"]+)+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, (_, single, double) => single ?? double));
}

// [fails|either] [reference|tofu|terraform] [NAME=VALUE...] VERB [ARGUMENT...] [<<< INPUT-LINE...]
function parseStep(text, line) {
  const words = splitWords(text);
  const take = (choices) => (choices.includes(words[0]) ? words.shift() : undefined);
  const step = { text, line, intent: take(["fails", "either"]), actor: take(["reference", ...TOOLS]), env: {} };
  for (let match; (match = /^(\w+)=(.*)$/.exec(words[0])); words.shift()) step.env[match[1]] = match[2];
  step.verb = words.shift();
  if (step.verb === "sh") return { ...step, args: [text.slice(text.search(/\bsh /) + 3)] };
  const redirect = words.indexOf("<<<");
  if (redirect >= 0)
    step.stdin = words
      .splice(redirect)
      .slice(1)
      .map((answer) => `${answer}\n`)
      .join("");
  return { ...step, args: words };
}

// Returns, per tool, one { text, facts } for each step.
function parseRecording(text) {
  const recorded = Object.fromEntries(TOOLS.map((tool) => [tool, []]));
  for (const line of text.split("\n").filter(Boolean)) {
    if (line.startsWith("> ")) {
      for (const tool of TOOLS) recorded[tool].push({ text: line.slice(2), facts: new Map() });
      continue;
    }
    const [, only, key, value] = /^ {2}(?:\((tofu|terraform)\) )?(.*?) => (.*)$/s.exec(line);
    for (const tool of only ? [only] : TOOLS) recorded[tool].at(-1).facts.set(key, value);
  }
  return recorded;
}

function loadScenario(file) {
  const [source, recording = ""] = fs.readFileSync(file, "utf8").split(RECORDED);
  const [script, ...sections] = source.split(/^-- (.+) --\n/m);
  const name = path
    .relative(CASES, file)
    .replaceAll(path.sep, "/")
    .replace(/\.txt$/, "");
  const scenario = { name, file, source, steps: [], files: [], recorded: parseRecording(recording) };
  script.split("\n").forEach((text, index) => {
    if (text.startsWith("only: ")) scenario.only = text.split(" ")[1];
    else if (text.trim() && !text.startsWith("#")) scenario.steps.push(parseStep(text.trim(), index + 1));
  });
  for (let i = 0; i < sections.length; i += 2) {
    const [name, revision = "1"] = sections[i].split(" @");
    scenario.files.push({ name, revision, content: sections[i + 1] });
  }
  return scenario;
}

/** The peers that have the scenario's features. */
export const toolsFor = (scenario) => (scenario.only ? [scenario.only] : TOOLS);

/** `recorded` has, for each tool, one { text, facts } a step. */
export function saveRecording(scenario, recorded) {
  const tools = Object.keys(recorded);
  const lines = scenario.steps.flatMap((step, index) => {
    const sides = tools.map((tool) => recorded[tool][index].facts);
    const keys = new Set(sides.flatMap((facts) => [...facts.keys()]));
    return [
      `> ${step.text}`,
      ...[...keys].flatMap((key) => {
        const values = sides.map((facts) => facts.get(key));
        if (values.every((value) => value === values[0])) return `  ${key} => ${values[0]}`;
        return values.flatMap((value, i) => (value === undefined ? [] : `  (${tools[i]}) ${key} => ${value}`));
      }),
    ];
  });
  fs.writeFileSync(scenario.file, `${scenario.source}${RECORDED}${lines.join("\n")}\n`);
}
