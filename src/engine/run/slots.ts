interface Batch {
  readonly size: number;
  readonly run: (index: number) => Promise<boolean> | boolean;
  readonly resolve: (succeeded: boolean) => void;
  readonly reject: (bug: unknown) => void;
  readonly bugs: unknown[];
  started: number;
  ended: number;
  succeeded: boolean;
}

/** Keeps to `-parallelism`. Work waits as a list, not as promises, so 100,000 instances cost little until their turn. */
export class Slots {
  readonly #batches = new Set<Batch>();
  #free: number;

  constructor(count: number) {
    this.#free = count;
  }

  /** Resolves when all have ended, to whether all succeeded. */
  each<T>(items: readonly T[], work: (item: T) => Promise<boolean> | boolean): Promise<boolean> {
    if (items.length === 0) return Promise.resolve(true);
    return new Promise((resolve, reject) => {
      const run = (index: number) => work(items[index]!);
      this.#batches.add({ size: items.length, run, resolve, reject, bugs: [], started: 0, ended: 0, succeeded: true });
      while (this.#free > 0 && this.#batches.size > 0) void this.#work();
    });
  }

  async #work(): Promise<void> {
    this.#free--;
    for (const batch of this.#batches) {
      while (batch.started < batch.size) {
        const index = batch.started++;
        if (batch.started === batch.size) this.#batches.delete(batch);
        try {
          if (batch.bugs.length > 0 || !(await batch.run(index))) batch.succeeded = false;
        } catch (bug) {
          batch.bugs.push(bug);
        }
        if (++batch.ended < batch.size) continue;
        if (batch.bugs.length > 0) batch.reject(batch.bugs[0]);
        else batch.resolve(batch.succeeded);
      }
    }
    this.#free++;
  }
}
