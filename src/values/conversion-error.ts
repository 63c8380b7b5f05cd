import { Values } from "./construct.ts";
import { mark } from "./marks.ts";
import { formatPath } from "./path.ts";
import { type Path, type PathStep, SENSITIVE } from "./value.ts";

/** The message is a lower-case clause that shows no value. `path` leads to the part that does not fit. */
export class ConversionError extends Error {
  path: Path;

  constructor(message: string, path: Path = []) {
    // No stack: it is never shown, and try() and can() would pay for one at every miss.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
    this.name = "ConversionError";
    this.path = path;
  }

  /** The message with its place: `at .ports[0], a number is required`. */
  get explanation(): string {
    return this.path.length === 0 ? this.message : `at ${formatPath(this.path)}, ${this.message}`;
  }
}

/** Rethrows what went wrong inside a container, with the step to that child at the start of its path. */
export function throwWithin(caught: unknown, step: PathStep | number): never {
  if (caught instanceof ConversionError) {
    caught.path = [typeof step === "number" ? { key: Values.integer(step) } : step, ...caught.path];
  }
  throw caught;
}

/** Rethrows what went wrong inside a sensitive value, whose keys must not be shown. */
export function throwHidingKeys(caught: unknown): never {
  if (caught instanceof ConversionError) {
    caught.path = caught.path.map((step) => (typeof step === "string" ? step : { key: mark(step.key, SENSITIVE) }));
  }
  throw caught;
}
