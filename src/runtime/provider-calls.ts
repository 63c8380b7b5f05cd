// Watching the calls that a run makes to a provider.
import { interceptCalls } from "../providers/intercept.ts";
import type { Provider } from "../providers/provider.ts";
import type { Project } from "./project.ts";

/** Each later mention waits twice as long: making a database may well take half an hour. */
const FIRST_MENTION_MS = 30_000;

export interface SilenceWatch {
  watch<T>(answer: Promise<T>, describe: () => string): Promise<T>;
  watchCalls(provider: Provider): Provider;
  end(): void;
}

/** An event tells when the provider `name` owes answers and has given none for a while. */
export function watchForSilence(project: Pick<Project, "emit">, name: string): SilenceWatch {
  // A list, since it is short, and hashing each call for a set would take longer than a quick call does.
  const owed: (() => string)[] = [];
  let heardAt = 0;
  let nextMentionMs = FIRST_MENTION_MS;
  let timer: NodeJS.Timeout | undefined;

  function mentionIfSilent(): void {
    const silentMs = Date.now() - heardAt;
    if (owed.length === 0 || silentMs < nextMentionMs) return;
    nextMentionMs *= 2;
    const requests = [...new Set(owed.map((describe) => describe()))];
    project.emit({ type: "provider-silent", provider: name, requests, silentMs });
  }

  function hear(): void {
    heardAt = Date.now();
    nextMentionMs = FIRST_MENTION_MS;
  }

  function watch<T>(answer: Promise<T>, describe: () => string): Promise<T> {
    if (owed.length === 0) hear();
    owed.push(describe);
    timer ??= setInterval(mentionIfSilent, 1000).unref();
    const settle = () => {
      owed.splice(owed.indexOf(describe), 1);
      hear();
    };
    answer.then(settle, settle);
    return answer;
  }

  return { watch, watchCalls: (provider) => interceptCalls(provider, watch), end: () => clearInterval(timer) };
}
