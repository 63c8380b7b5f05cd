import type { EngineEvent } from "../engine/events.ts";
import type { Plan } from "../engine/plan/model.ts";

export type ProjectEvent =
  | EngineEvent
  /** A line for people about work that has no event of its own: installing, locking, recovering. */
  | { readonly type: "notice"; readonly text: string; readonly heading?: boolean }
  /** `total` is undefined when the server does not say. */
  | {
      readonly type: "download";
      readonly name: string;
      readonly bytes: number;
      readonly total: number | undefined;
      readonly done: boolean;
    }
  | { readonly type: "planned"; readonly plan: Plan };
