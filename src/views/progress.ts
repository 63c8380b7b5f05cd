import { compareObjects, formatAction, formatInstance, formatObject } from "../addresses/resource.ts";
import type { EngineEvent, Operation } from "../engine/events.ts";
import type { ProjectEvent } from "../runtime/events.ts";

export type OperationEvent = Extract<EngineEvent, { operation: Operation }> & { readonly root?: string };

/** An operation that has been running for a while. */
export type StillRunning = Omit<OperationEvent, "type"> & {
  readonly type: "operation-running";
  readonly elapsedMs: number;
};

export type ProgressEvent = (Exclude<EngineEvent, { type: "diagnostic" }> & { readonly root?: string }) | StillRunning;

const REMINDER_MS = 10_000;
const MOST_REQUESTS = 3;

/** Passes events on, and adds one every ten seconds for each operation that is still running. */
export function withReminders(show: (event: ProgressEvent) => void): (event: ProgressEvent) => void {
  // A list, since it is short, and making a key for a map would take longer than a quick operation does.
  const running: { readonly event: OperationEvent; started: number; due: number }[] = [];
  // One timer serves them all: most operations end at once, and a timer would cost more than they do.
  let timer: NodeJS.Timeout | undefined;

  function remind(): void {
    const now = Date.now();
    let next = Infinity;
    for (const one of running) {
      if (one.due <= now) {
        const elapsedMs = Math.round((now - one.started) / REMINDER_MS) * REMINDER_MS;
        show({ ...one.event, type: "operation-running", elapsedMs });
        one.due = one.started + elapsedMs + REMINDER_MS;
      }
      next = Math.min(next, one.due);
    }
    timer = next === Infinity ? undefined : setTimeout(remind, next - now).unref();
  }

  return (event) => {
    show(event);
    if (!("operation" in event)) return;
    if (event.type === "operation-started") {
      const started = Date.now();
      running.push({ event, started, due: started + REMINDER_MS });
      timer ??= setTimeout(remind, REMINDER_MS).unref();
    } else {
      const index = running.findIndex((one) => isSameOperation(one.event, event));
      if (index >= 0) running.splice(index, 1);
    }
  };
}

function isSameOperation(a: OperationEvent, b: OperationEvent | StillRunning): boolean {
  if (a.operation !== b.operation || a.root !== b.root) return false;
  return a.object === b.object || compareObjects(a.object, b.object) === 0;
}

const WORDS: Record<Operation, { doing: string; noun: string }> = {
  refresh: { doing: "Refreshing state", noun: "Refresh" },
  read: { doing: "Reading", noun: "Read" },
  import: { doing: "Importing", noun: "Import" },
  create: { doing: "Creating", noun: "Creation" },
  update: { doing: "Modifying", noun: "Modifications" },
  delete: { doing: "Destroying", noun: "Destruction" },
  forget: { doing: "Removing from the state", noun: "Removal" },
  open: { doing: "Opening", noun: "Open" },
  renew: { doing: "Renewing", noun: "Renew" },
  close: { doing: "Closing", noun: "Close" },
};

/** One line, in the words that people know from the peers. */
export function describeProgress(event: ProgressEvent): string {
  if ("operation" in event) return `${formatObject(event.object)}: ${describeOperation(event)}`;
  if ("provisioner" in event) {
    const object = formatInstance(event.object);
    if (event.type === "provision-output") return `${object} (${event.provisioner}): ${event.line}`;
    const stage = { "provision-started": "...", "provision-completed": " complete", "provision-failed": " failed" };
    return `${object}: Provisioning with '${event.provisioner}'${stage[event.type]}`;
  }
  const { address, trigger } = event.invocation;
  const action = `${formatAction(address)} (triggered by ${trigger ? formatInstance(trigger.resource) : "CLI"})`;
  if (event.type === "action-output") return `Action ${action}: ${event.line}`;
  const stage = { "action-started": "started", "action-completed": "complete", "action-failed": "failed" };
  return `Action ${stage[event.type]}: ${action}`;
}

export function describeSilence({ provider, requests, silentMs }: ProjectEvent & { type: "provider-silent" }): string {
  const more = requests.length > MOST_REQUESTS ? `; and ${requests.length - MOST_REQUESTS} more` : "";
  const asked = requests.slice(0, MOST_REQUESTS).join("; ") + more;
  return `The provider ${provider} has been silent for ${formatDuration(silentMs)}. It was asked to ${asked}.`;
}

/** "Creating", for one. */
export function describeDoing(operation: Operation): string {
  return WORDS[operation].doing;
}

function describeOperation(event: OperationEvent | StillRunning): string {
  const { doing, noun } = WORDS[event.operation];
  const label = event.label && `${event.label.key}=${event.label.value}`;
  const tag = label ? ` [${label}]` : "";
  if (event.type === "operation-started") return `${doing}...${tag}`;
  const elapsed = formatDuration(event.elapsedMs);
  if (event.type === "operation-running") {
    return `Still ${doing.toLowerCase()}... [${label ? `${label}, ` : ""}${elapsed} elapsed]`;
  }
  if (event.operation === "refresh" && event.type === "operation-completed") return `${noun} complete${tag}`;
  if (event.type === "operation-failed") return `${noun} errored after ${elapsed}`;
  return `${noun} complete after ${elapsed}${event.operation === "delete" ? "" : tag}`;
}

export function formatDuration(ms: number): string {
  const total = Math.round(ms / 1000);
  const [hours, minutes, seconds] = [Math.floor(total / 3600), Math.floor(total / 60) % 60, total % 60];
  return `${hours > 0 ? `${hours}h` : ""}${total >= 60 ? `${minutes}m` : ""}${seconds}s`;
}
