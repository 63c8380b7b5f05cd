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

/** The batches of one urgency, in the order in which they came. Those before `next` have started all their work. */
interface Queue {
  readonly urgency: number;
  readonly batches: Batch[];
  next: number;
}

/** Keeps to `-parallelism`. Work waits as a list, not as promises, so 100,000 instances cost little until their turn. */
export class Slots {
  /** The most urgent last. None is empty. */
  readonly #queues: Queue[] = [];
  #free: number;

  constructor(count: number) {
    this.#free = count;
  }

  /** Resolves when all have ended, to whether all succeeded. A free slot goes to the work of the highest `urgency`. */
  each<T>(items: readonly T[], work: (item: T) => Promise<boolean> | boolean, urgency = 0): Promise<boolean> {
    if (items.length === 0) return Promise.resolve(true);
    return new Promise((resolve, reject) => {
      const run = (index: number) => work(items[index]!);
      const batch = { size: items.length, run, resolve, reject, bugs: [], started: 0, ended: 0, succeeded: true };
      this.#queueFor(urgency).batches.push(batch);
      while (this.#free > 0 && this.#queues.length > 0) void this.#work();
    });
  }

  #queueFor(urgency: number): Queue {
    const place = this.#queues.findLastIndex((queue) => queue.urgency <= urgency);
    if (this.#queues[place]?.urgency === urgency) return this.#queues[place];
    const queue = { urgency, batches: [], next: 0 };
    this.#queues.splice(place + 1, 0, queue);
    return queue;
  }

  async #work(): Promise<void> {
    this.#free--;
    for (let queue; (queue = this.#queues.at(-1)); ) {
      const batch = queue.batches[queue.next]!;
      const index = batch.started++;
      if (batch.started === batch.size && ++queue.next === queue.batches.length) this.#queues.pop();
      try {
        if (batch.bugs.length > 0 || !(await batch.run(index))) batch.succeeded = false;
      } catch (bug) {
        batch.bugs.push(bug);
      }
      if (++batch.ended < batch.size) continue;
      if (batch.bugs.length > 0) batch.reject(batch.bugs[0]);
      else batch.resolve(batch.succeeded);
    }
    this.#free++;
  }
}
