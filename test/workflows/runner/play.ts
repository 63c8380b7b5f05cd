// Plays a scenario step by step, to judge Terrane or to record the peers.
import assert from "node:assert/strict";
import { expect } from "vitest";
import { tail } from "../../rig/job.mjs";
import { commands } from "./commands.ts";
import { Context } from "./context.ts";
import { preparations } from "./preparations.ts";
import { probes } from "./probes.ts";
import { saveRecording, TOOLS, toolsFor } from "./scenario.ts";

const VERBS = { ...commands, ...probes, ...preparations };

/** Calls `inspect(step, facts, index)` after each step, and stops at the first that it throws on. */
async function play(scenario, options, inspect) {
  const context = new Context(scenario, options);
  for (const [index, step] of scenario.steps.entries()) {
    try {
      assert(Object.hasOwn(VERBS, step.verb), `unknown verb ${step.verb}`);
      inspect(step, context.masker.facts((await VERBS[step.verb](context, step)) ?? {}), index);
    } catch (error) {
      const last = context.last
        ? `\n$ ${context.last.command.join(" ")}\n${tail(context.last.output).slice(-1500)}`
        : "";
      error.message = `${scenario.name}.txt:${step.line}: ${step.text}\n${error.message}${last}`;
      throw error;
    }
  }
}

// Terrane may give a diagnostic a place where the peers give it none.
function isAccepted(key, wanted, got) {
  if (wanted.includes(got)) return true;
  if (key === "errors") return got !== undefined && wanted.includes('["no place"]');
  return (key === "warnings" || key === "plan warnings") && wanted.includes(undefined);
}

/** Every fact must be what one of the peers gave. */
export function judge(scenario, engine, env) {
  return play(scenario, { engine, env, reference: toolsFor(scenario)[0] }, (step, facts, index) => {
    const sides = TOOLS.map((tool) => scenario.recorded[tool][index]);
    assert(
      sides.every((side) => side?.text === step.text),
      "this step has no recorded result",
    );
    const keys = new Set([...sides.flatMap((side) => [...side.facts.keys()]), ...facts.keys()]);
    const wantedFor = (key) => sides.map((side) => side.facts.get(key));
    const wrong = [...keys].filter((key) => !isAccepted(key, wantedFor(key), facts.get(key)));
    expect(Object.fromEntries(wrong.map((key) => [key, facts.get(key)]))).toEqual(
      Object.fromEntries(wrong.map((key) => [key, wantedFor(key)[0]])),
    );
  });
}

// A step must fail if and only if it is marked "fails" ("either" where the peers disagree), and every claim must hold.
function checkIntent(step, facts) {
  if (step.intent === "either") return;
  const exit = facts.get("exit") ?? "0";
  const failed = exit !== "0" && !(exit === "2" && step.verb === "plan");
  assert(failed === (step.intent === "fails"), `unintended exit code ${exit}`);
  for (const [key, value] of facts) assert(!key.startsWith("holds: ") || value === "true", `untrue: ${key}`);
}

/** Writes what the peers do into the scenario's file, unless the scenario does not do what it says. */
export async function record(scenario, env) {
  const recorded = {};
  for (const tool of toolsFor(scenario)) {
    recorded[tool] = [];
    await play(scenario, { engine: [tool], env, reference: tool }, (step, facts) => {
      checkIntent(step, facts);
      recorded[tool].push({ facts });
    });
  }
  saveRecording(scenario, recorded);
}
