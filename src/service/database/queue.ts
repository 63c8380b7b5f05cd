import PgBoss from "pg-boss";
import type { Connection, Sql } from "./sql.ts";

const QUEUE = "runs";
const CHANNEL = "terrane_runs";

/**
 * The runs whose turn has come. Each call joins the transaction that changes the run, so a crash can neither lose an
 * offer nor leave one taken. That is why pg-boss's own retries and expiry are off.
 */
export class Queue implements AsyncDisposable {
  private constructor(
    private readonly boss: PgBoss,
    private readonly connection: Connection,
  ) {}

  static async open(connection: Connection): Promise<Queue> {
    const start = () =>
      new PgBoss({ db: forBoss(connection), schema: "terrane_queue", supervise: false, schedule: false }).start();
    // Of two first starts at once, one fails to make the schema, and then finds it made.
    const boss = await start().catch(start);
    await boss.createQueue(QUEUE);
    return new Queue(boss, connection);
  }

  /** Offering a run twice is the same as once. */
  async offer(tx: Sql, run: string): Promise<void> {
    await this.boss.send(QUEUE, {}, { id: run, db: forBoss(tx) });
    await tx.query(`notify ${CHANNEL}`);
  }

  async take(tx: Sql): Promise<string | undefined> {
    const db = forBoss(tx);
    const [job] = await this.boss.fetch(QUEUE, { db, ignoreStartAfter: true });
    if (job) await this.boss.deleteJob(QUEUE, job.id, { db });
    return job?.id;
  }

  onOffer(notified: () => void): Promise<void> {
    return this.connection.listen(CHANNEL, notified);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.boss.stop({ graceful: false });
  }
}

function forBoss(sql: Sql): PgBoss.Db {
  return {
    executeSql: async (text, values) => ({ rows: await (values ? sql.query(text, values) : sql.script(text)) }),
  };
}
