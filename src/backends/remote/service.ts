// Requests to a remote store: the retries, and one shape for the errors of every SDK.
import { setTimeout as sleep } from "node:timers/promises";
import { DiagnosticError, error } from "../../diagnostics/diagnostic.ts";

export interface Fault {
  /** Of HTTP. Undefined when no reply came. */
  readonly status?: number | undefined;
  /** The service's name for the error, or the system's. */
  readonly code?: string | undefined;
  readonly message: string;
  /** How long the service asked us to wait. */
  readonly waitMs?: number | undefined;
  /** The SDK has made its own retries. */
  readonly isFinal?: boolean;
}

export interface Backoff {
  readonly retries: number;
  readonly firstMs: number;
  readonly longestMs: number;
}

/** About twenty seconds in all. */
export const BACKOFF: Backoff = { retries: 8, firstMs: 100, longestMs: 8000 };

export interface Service {
  faultOf(caught: Error): Fault;
  /** By code, else by status. */
  readonly remedies: Readonly<Record<string, string>>;
  readonly isTransient?: (fault: Fault) => boolean;
  readonly backoff?: Backoff;
}

const BROKEN_CONNECTION = new Set([
  "ECONNRESET",
  "ECONNREFUSED",
  "ECONNABORTED",
  "EPIPE",
  "ETIMEDOUT",
  "EHOSTUNREACH",
  "EAI_AGAIN",
  "ERR_STREAM_PREMATURE_CLOSE",
  "UND_ERR_SOCKET",
  "UND_ERR_RES_CONTENT_LENGTH_MISMATCH",
  "UND_ERR_CONNECT_TIMEOUT",
  "UND_ERR_HEADERS_TIMEOUT",
  "UND_ERR_BODY_TIMEOUT",
]);

export function isTransient({ status = 0, code = "" }: Fault): boolean {
  return status === 408 || status === 429 || (status >= 500 && status !== 501) || BROKEN_CONNECTION.has(code);
}

/** For requests made without an SDK. */
export function statusError(status: number, message: string, waitMs?: number): Error {
  return Object.assign(new Error(message), { status, waitMs });
}

export function plainFault(caught: Error): Fault {
  const { status, code, message, waitMs } = caught as Fault;
  return { status, code, message, waitMs };
}

export class RequestFailure extends DiagnosticError {
  readonly fault: Fault;

  constructor(service: Service, action: string, fault: Fault) {
    const { status, code, message } = fault;
    const label = [status, code].filter(Boolean).join(" ");
    const usual = isTransient(fault) || !status ? "Check the network and the service, and try again." : "";
    const remedy = service.remedies[code ?? ""] ?? service.remedies[status ?? ""] ?? usual;
    const cause = message.replace(/\s+/g, " ").trim().slice(0, 600).replace(/\.$/, "");
    const detail = `Could not ${action}: ${cause}${label && ` (${label})`}. ${remedy}`;
    super([error("A request to the backend failed", detail.trimEnd())]);
    this.fault = fault;
  }
}

/** `work` must be safe to repeat after a try that landed. `action` completes "Could not …". */
export async function request<T>(service: Service, action: string, work: () => Promise<T>): Promise<T> {
  const { retries, firstMs, longestMs } = service.backoff ?? BACKOFF;
  for (let tries = 0; ; tries++) {
    try {
      return await work();
    } catch (caught) {
      if (caught instanceof DiagnosticError) throw caught;
      const fault = service.faultOf(caught as Error);
      const mayRetry = tries < retries && (service.isTransient ?? isTransient)(fault);
      if (!mayRetry) throw new RequestFailure(service, action, fault);
      const pause = firstMs * 2 ** tries * (1 + Math.random() / 4);
      await sleep(Math.min(longestMs, Math.max(pause, fault.waitMs ?? 0)));
    }
  }
}

/** Whether a request failed with one of these statuses or codes. */
export function failedWith(caught: unknown, ...reasons: (number | string)[]): boolean {
  if (!(caught instanceof RequestFailure)) return false;
  return reasons.some((reason) => reason === caught.fault.status || reason === caught.fault.code);
}

/** For `catch`: these failures give undefined, and all others are thrown on. */
export function tolerate(...reasons: (number | string)[]): (caught: unknown) => undefined {
  return (caught) => {
    if (failedWith(caught, ...reasons)) return undefined;
    throw caught;
  };
}
