import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { PGlite, type Transaction } from "@electric-sql/pglite";
import { fail } from "../../diagnostics/diagnostic.ts";
import type { Connection, Sql } from "./sql.ts";

export async function openEmbedded(dataDir: string): Promise<Connection> {
  // Two processes on one folder would corrupt it, and PGlite does not check.
  const lock = fs.openSync(path.join(dataDir, "lock"), "a");
  const native: { tryLock(descriptor: number): boolean } = createRequire(import.meta.url)("fs-native-extensions");
  if (!native.tryLock(lock)) {
    fs.closeSync(lock);
    const remedy = "Stop it, or give another -data-dir. Several servers need PostgreSQL.";
    fail("The data folder is in use", `Another server has ${dataDir} open. ${remedy}`);
  }
  const folder = path.join(dataDir, "database");
  if (!fs.existsSync(folder)) await create(folder);
  const database = await PGlite.create(folder);
  return {
    ...sqlOf(database),
    transaction: (work) => database.transaction((tx) => work(sqlOf(tx))),
    listen: async (channel, notified) => void (await database.listen(channel, notified)),
    async [Symbol.asyncDispose]() {
      await database.close();
      fs.closeSync(lock);
    },
  };
}

/** Aside first, so that a kill leaves no half-made database. */
async function create(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  fs.rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  fs.renameSync(draft, folder);
}

function sqlOf(session: Pick<Transaction, "query" | "exec">): Sql {
  return {
    query: async <Row>(text: string, values: readonly unknown[] = []) =>
      (await session.query<Row>(text, [...values])).rows,
    script: async (text) => (await session.exec(text)).at(-1)?.rows ?? [],
  };
}
