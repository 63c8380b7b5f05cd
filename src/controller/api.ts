// The Kubernetes API. The client library supplies the credentials; its own calls are not used, because they read every
// number as a double and open a new connection each.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import type { KubeConfig } from "@kubernetes/client-node";
import { DiagnosticError, error, fail } from "../diagnostics/diagnostic.ts";
import { type JsonInput, stringifyJson } from "../values/json.ts";

export type Metadata = {
  readonly name: string;
  readonly namespace: string;
  readonly uid?: string;
  readonly resourceVersion?: string;
  readonly generation?: number;
  readonly deletionTimestamp?: string;
  readonly finalizers?: readonly string[];
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly ownerReferences?: readonly Readonly<Record<"apiVersion" | "kind" | "name" | "uid", string>>[];
};

export interface Call {
  readonly body?: JsonInput;
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
  /** How long the server may stay silent. */
  readonly patienceMs?: number;
}

export class ApiError extends DiagnosticError {
  /** `status` is undefined if no answer came, so that the request may or may not have had its effect. */
  constructor(
    readonly status: number | undefined,
    detail: string,
  ) {
    super([error("A request to Kubernetes failed", detail)]);
  }

  get isPassing(): boolean {
    return this.status === undefined || this.status === 429 || this.status >= 500;
  }
}

export function hasStatus(caught: unknown, ...statuses: number[]): boolean {
  return caught instanceof ApiError && statuses.some((status) => status === caught.status);
}

/** `root` is like "/api/v1". Without a namespace, the path is that of the whole cluster's collection. */
export function pathOf(root: string, namespace: string | undefined, plural: string, name?: string): string {
  const parts = [...(namespace ? ["namespaces", namespace] : []), plural, ...(name ? [name] : [])];
  return [root, ...parts.map(encodeURIComponent)].join("/");
}

/** With KUBECONFIG, ~/.kube/config, or the pod's service account. */
export async function connect(): Promise<Api> {
  const config = new (await import("@kubernetes/client-node")).KubeConfig();
  const remedy = "Set KUBECONFIG to a file with a current context, or run the controller in a pod.";
  try {
    config.loadFromDefault();
  } catch (caught) {
    // Later lines quote the file, which holds credentials.
    fail("The kubeconfig cannot be read", `${(caught as Error).message.split("\n")[0]}. ${remedy}`);
  }
  // Having found nothing, the library makes up a context for localhost:8080.
  if (!config.getCurrentCluster() || config.currentContext === "loaded-context") fail("No cluster", remedy);
  return new Api(config);
}

export class Api {
  readonly #agent = new https.Agent({ keepAlive: true });

  constructor(private readonly config: KubeConfig) {}

  /** That of the kubeconfig's context, or of the pod. */
  get namespace(): string {
    return this.config.getContextObject(this.config.currentContext)?.namespace || "default";
  }

  async send<T>(method: string, path: string, call?: Call): Promise<T> {
    return JSON.parse(await this.text(method, path, call));
  }

  /** Undefined if there is no such object. */
  async find<T>(path: string, call?: Call): Promise<T | undefined> {
    return unlessMissing(this.send<T>("GET", path, call));
  }

  async text(method: string, path: string, call?: Call): Promise<string> {
    return text(await this.open(method, path, call)).catch((caught) => unanswered(method, path, caught));
  }

  /** A successful response, before its body has come. */
  async open(method: string, path: string, call: Call = {}): Promise<http.IncomingMessage> {
    const response = await this.#request(method, path, call).catch((caught) => unanswered(method, path, caught));
    const status = response.statusCode!;
    if (status < 300) return response;
    const reason = await text(response)
      .then((body) => JSON.parse(body).message)
      .catch(() => response.statusMessage);
    throw new ApiError(status, `${method} ${path} was answered with ${status}: ${reason}`);
  }

  async #request(method: string, path: string, { body, headers, signal, patienceMs = 30_000 }: Call) {
    const { server, proxyUrl } = this.config.getCurrentCluster()!;
    const options: https.RequestOptions = {
      method,
      signal,
      timeout: patienceMs,
      headers: { accept: "application/json", "content-type": "application/json", "user-agent": "terrane", ...headers },
    };
    await this.config.applyToHTTPSOptions(options);
    const isSecure = server.startsWith("https:");
    if (isSecure && !proxyUrl) options.agent = this.#agent;
    const request = (isSecure ? https : http).request(server.replace(/\/$/, "") + path, options);
    // An error after the response has begun reaches whoever reads its body.
    request.on("error", () => {}).on("timeout", () => request.destroy(new Error("it timed out")));
    request.end(body === undefined ? undefined : stringifyJson(body));
    const [response] = await once(request, "response");
    return response as http.IncomingMessage;
  }
}

export function unlessMissing<T>(answer: Promise<T>): Promise<T | undefined> {
  return answer.catch((caught) => (hasStatus(caught, 404) ? undefined : Promise.reject(caught)));
}

function unanswered(method: string, path: string, cause: Error): never {
  throw new ApiError(undefined, `${method} ${path} got no answer: ${cause.message}`);
}
