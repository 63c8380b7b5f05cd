import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { Ticket } from "../protocol.ts";

/**
 * A run's folder. Its plan and its apply use the same path, since a plan may hold absolute ones. So a mark says whose
 * it is now, and a worker that wakes up late does not remove its successor's.
 */
export class RunFolder {
  readonly checkout: string;
  readonly #path: string;
  readonly #mark: string;

  constructor({ folder, token }: Ticket) {
    this.#path = folder;
    this.#mark = path.join(folder, `owner-${createHash("sha256").update(token).digest("hex").slice(0, 16)}`);
    this.checkout = path.join(folder, "source");
  }

  create(): void {
    fs.rmSync(this.#path, { recursive: true, force: true });
    fs.mkdirSync(this.#path, { mode: 0o700 });
    fs.writeFileSync(this.#mark, "");
  }

  keep(): void {
    fs.rmSync(this.#mark);
  }

  async remove(): Promise<void> {
    if (fs.existsSync(this.#mark)) await fs.promises.rm(this.#path, { recursive: true, force: true, maxRetries: 3 });
  }
}
