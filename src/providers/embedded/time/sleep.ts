import { setTimeout } from "node:timers/promises";
import { defineResource } from "../define/definition.ts";
import { ProviderError } from "../define/provider-error.ts";
import { Shapes } from "../define/shapes.ts";
import { invalidId, requireOne } from "../rules.ts";
import { triggers } from "./attributes.ts";
import { nanosecondsOf, now } from "./calendar.ts";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

const duration = {
  shape: Shapes.string,
  optional: true,
  check: (text: string) =>
    /^\d+(\.\d+)?(ms|s|m|h)$/.test(text) ? undefined : 'must be one number with the unit ms, s, m or h, such as "30s"',
} as const;

export const sleep = defineResource({
  description: "Waits when it is created or destroyed.",
  attributes: {
    triggers,
    create_duration: { ...duration, description: "How long its creation takes." },
    destroy_duration: { ...duration, description: "How long its destruction takes." },
    id: { shape: Shapes.string, computed: true, stable: true, description: "The time of its creation." },
  },
  validate: (config) => requireOne("at least", config, ["create_duration", "destroy_duration"]),
  async create({ create_duration }, { signal }) {
    if (create_duration) await wait(nanosecondsOf(create_duration, "create_duration"), signal);
    return { id: now() };
  },
  async delete({ destroy_duration }, { signal }) {
    if (destroy_duration) await wait(nanosecondsOf(destroy_duration, "destroy_duration"), signal);
  },
  import(id) {
    const texts = id.split(",");
    if (texts.length !== 2 || id === ",")
      throw invalidId("CREATE_DURATION,DESTROY_DURATION, with at least one of them");
    for (const text of texts) if (text) nanosecondsOf(text, "id");
    return { id: now(), create_duration: texts[0] || null, destroy_duration: texts[1] || null, triggers: new Map() };
  },
});

async function wait(nanoseconds: bigint, signal: AbortSignal): Promise<void> {
  try {
    for (let left = Math.ceil(Number(nanoseconds) / 1e6); left > 0; left -= LONGEST_TIMER_MS) {
      await setTimeout(Math.min(left, LONGEST_TIMER_MS), undefined, { signal });
    }
  } catch {
    throw new ProviderError("The wait was interrupted", "Apply again to wait for the whole time.");
  }
}
