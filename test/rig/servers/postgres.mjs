import { Folder } from "../folder.mjs";
import { plainEnv, run, start, until } from "../job.mjs";
import { freePort } from "../listen.mjs";

// PostgreSQL refuses to run as root. In a user namespace of its own it is "nobody", and still owns its files.
const AS_NOBODY = ["unshare", "--user", "--map-user=65534", "--map-group=65534"];

/** `sql(query)` gives the rows as psql prints them, or undefined if there are none or the query fails. */
export async function startPostgres() {
  const cwd = new Folder({ password: "secret" }).dir;
  const port = await freePort();
  const url = `postgres://terraform:secret@127.0.0.1:${port}/postgres?sslmode=disable`;
  const settings = "-U terraform -A scram-sha-256 --pwfile=password -E UTF8 --no-locale --no-sync".split(" ");
  await run([...AS_NOBODY, "initdb", "-D", "data", ...settings], { cwd });
  // SIGQUIT lets it take its children and shared memory along.
  const job = start([...AS_NOBODY, "postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"], {
    cwd,
    stopSignal: "SIGQUIT",
  });

  async function sql(query) {
    const { code, stdout } = await start(["psql", "-XAtc", query, url], {
      env: { ...plainEnv(), PGCLIENTENCODING: "UTF8" },
    }).done;
    return (code === 0 && stdout.trim()) || undefined;
  }
  await until("PostgreSQL answered", () => sql("select 1"), job);
  return { url, port, sql };
}
