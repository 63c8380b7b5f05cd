import type { JsonInput } from "../../values/json.ts";
import type { OperationEvent, ProgressEvent, StillRunning } from "../progress.ts";
import { actionSubject, resourceSubject, triggerSubject } from "./stream-subjects.ts";

const TYPES = {
  "operation-started": "apply_start",
  "operation-running": "apply_progress",
  "operation-completed": "apply_complete",
  "operation-failed": "apply_errored",
  "provision-started": "provision_start",
  "provision-output": "provision_progress",
  "provision-completed": "provision_complete",
  "provision-failed": "provision_errored",
  "action-started": "action_start",
  "action-output": "action_progress",
  "action-completed": "action_complete",
  "action-failed": "action_errored",
} as const;

interface Hook {
  readonly type: string;
  readonly hook: JsonInput;
}

/** Undefined for progress that the peers' stream has no event for. */
export function hookJson(event: ProgressEvent): Hook | undefined {
  if ("operation" in event) return operationHook(event);
  const type = TYPES[event.type];
  const line = "line" in event ? event.line : undefined;
  if ("provisioner" in event) {
    return { type, hook: { resource: resourceSubject(event.object), provisioner: event.provisioner, output: line } };
  }
  const lifecycle = triggerSubject(event.invocation);
  const action = actionSubject(event.invocation.address);
  return { type, hook: { action, message: line, lifecycle, invoke: lifecycle ? undefined : {} } };
}

function operationHook(event: OperationEvent | StillRunning): Hook | undefined {
  const { operation, label } = event;
  const resource = resourceSubject(event.object);
  const [started, completed] = [event.type === "operation-started", event.type === "operation-completed"];
  const named = started || (completed && operation !== "delete");
  const id = named ? { id_key: label?.key, id_value: label?.value } : {};
  switch (operation) {
    case "import":
    case "forget":
      return undefined;
    case "refresh":
      return named ? { type: started ? "refresh_start" : "refresh_complete", hook: { resource, ...id } } : undefined;
    case "open":
    case "renew":
    case "close":
      if (!named) return undefined;
      return { type: `ephemeral_action_${started ? "started" : "complete"}`, hook: { resource, action: operation } };
    default: {
      const elapsed_seconds = "elapsedMs" in event ? Math.round(event.elapsedMs / 1000) : undefined;
      return { type: TYPES[event.type], hook: { resource, action: operation, ...id, elapsed_seconds } };
    }
  }
}
