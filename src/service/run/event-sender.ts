import type { Client } from "../client.ts";

const BATCH_LENGTH = 2 ** 20;

/** Sends lines in order, and in the background. Those that gather during one request go in the next. */
export class EventSender {
  readonly #waiting: string[] = [];
  #sending: Promise<void> | undefined;

  constructor(
    private readonly client: Client,
    private next: number,
  ) {}

  add(line: string): void {
    this.#waiting.push(line);
    this.#sending ??= this.#send();
  }

  async flush(): Promise<void> {
    await this.#sending;
  }

  async #send(): Promise<void> {
    while (this.#waiting.length > 0) {
      let length = 0;
      const end = this.#waiting.findIndex((line) => (length += line.length) > BATCH_LENGTH);
      const lines = this.#waiting.splice(0, end < 0 ? Infinity : end + 1);
      // An apply is not stopped for its log. If the server stays away, the state's next write finds that out.
      await this.client.bytes("POST", "/work/events", { first: this.next, lines }).catch(() => {});
      this.next += lines.length;
    }
    this.#sending = undefined;
  }
}
