/** Does some work now, at intervals and on request, never twice at once. A failure is logged, and tried again. */
export class Repeater implements AsyncDisposable {
  readonly #timer: NodeJS.Timeout;
  #running: Promise<void> | undefined;
  #isWanted = false;
  #isStopped = false;
  #lastFailure: string | undefined;

  constructor(
    intervalMs: number,
    private readonly work: () => Promise<void>,
    private readonly log: (failure: string) => void,
  ) {
    this.#timer = setInterval(() => this.request(), intervalMs);
    queueMicrotask(() => this.request());
  }

  request(): void {
    if (this.#isStopped) return;
    this.#isWanted = true;
    this.#running ??= this.#run();
  }

  async #run(): Promise<void> {
    do {
      this.#isWanted = false;
      const failure = await this.work().then(
        () => undefined,
        (caught: NodeJS.ErrnoException) => caught.message || caught.code,
      );
      // An outage is one line, not one a second.
      if (failure !== undefined && failure !== this.#lastFailure) this.log(failure);
      this.#lastFailure = failure;
    } while (this.#isWanted && !this.#isStopped);
    this.#running = undefined;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isStopped = true;
    clearInterval(this.#timer);
    await this.#running;
  }
}
