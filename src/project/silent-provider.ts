import type { Provider, ProviderFactory } from "../providers/provider.ts";
import type { Project } from "./project.ts";

/** Each later mention waits twice as long: making a database may well take half an hour. */
const FIRST_MENTION_MS = 30_000;

/** A call's first two arguments hold the name of a type or function, and never a value that is text. */
type Request = (first: unknown, second: unknown) => string;

const REQUESTS: Partial<Record<keyof Provider, Request>> = {
  validateConfig: () => "check its settings",
  configure: () => "configure itself, which may mean finding credentials",
  validate: (_kind, type) => `validate ${type}`,
  upgrade: (type) => `upgrade the state of ${type}`,
  upgradeIdentity: (type) => `upgrade the identity of ${type}`,
  move: (type) => `move an object to ${type}`,
  import: (type) => `import ${type}`,
  read: (type) => `refresh ${type}`,
  plan: (type) => `plan ${type}`,
  apply: (type) => `apply a change to ${type}`,
  readData: (type) => `read data.${type}`,
  openEphemeral: (type) => `open ephemeral.${type}`,
  renewEphemeral: (type) => `renew ephemeral.${type}`,
  closeEphemeral: (type) => `close ephemeral.${type}`,
  planAction: (type) => `plan action.${type}`,
  invokeAction: (type) => `invoke action.${type}`,
  callFunction: (name) => `call its function ${name}`,
};

/** The same factory, but an event tells when its providers owe answers and have given none for a while. */
export function watchForSilence(
  project: Pick<Project, "emit">,
  name: string,
  factory: ProviderFactory,
): ProviderFactory {
  const owed = new Set<{ readonly request: string }>();
  let heardAt = 0;
  let patienceMs = FIRST_MENTION_MS;
  let timer: NodeJS.Timeout | undefined;

  function mentionIfSilent(): void {
    const silentMs = Date.now() - heardAt;
    if (owed.size === 0 || silentMs < patienceMs) return;
    patienceMs *= 2;
    const requests = [...new Set(Array.from(owed, ({ request }) => request))];
    project.emit({ type: "provider-silent", provider: name, requests, silentMs });
  }

  function hear(): void {
    heardAt = Date.now();
    patienceMs = FIRST_MENTION_MS;
  }

  function watch<T>(request: string, answer: Promise<T>): Promise<T> {
    const debt = { request };
    if (owed.size === 0) hear();
    owed.add(debt);
    timer ??= setInterval(mentionIfSilent, 1000).unref();
    return answer.finally(() => {
      owed.delete(debt);
      hear();
    });
  }

  function watched(provider: Provider): Provider {
    return new Proxy(provider, {
      get(target, method: keyof Provider) {
        const [call, request] = [target[method], REQUESTS[method]];
        if (typeof call !== "function") return call;
        return (...args: unknown[]) => {
          const answer: Promise<unknown> = Reflect.apply(call, target, args);
          return request ? watch(request(args[0], args[1]), answer) : answer;
        };
      },
    });
  }

  return {
    schema: () => watch("start and give its schema", factory.schema()),
    start: () => watched(factory.start()),
    close() {
      clearInterval(timer);
      return factory.close();
    },
  };
}
