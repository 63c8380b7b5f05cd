// Servers say where they are, so that a worker needs only the database's address.
import type { Sql } from "../database/sql.ts";

export async function announceServer(sql: Sql, url: string): Promise<void> {
  await sql.query("insert into terrane.servers values ($1, now()) on conflict (url) do update set seen_at = now()", [
    url,
  ]);
}

export async function findServer(sql: Sql): Promise<string | undefined> {
  const [server] = await sql.query<{ url: string }>(
    "select url from terrane.servers where seen_at > now() - interval '3 seconds' order by random() limit 1",
  );
  return server?.url;
}
