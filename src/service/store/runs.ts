// A run as people act on it. What workers do to it is in leases.ts.
import type { Database } from "../database/open.ts";
import type { Sql } from "../database/sql.ts";
import { isFinished, type Kind, type Page, type Run, type Status } from "../model.ts";
import { refuse } from "../refusal.ts";
import { audit } from "./audit.ts";
import { checkExists, lockDeployment, nextTime } from "./deployments.ts";
import { findRevision } from "./revisions.ts";
import { iso, type Paging, pageOf } from "./rows.ts";

export type Cancel = "gently" | "at-once";

export interface RunRow {
  readonly id: string;
  readonly deployment: string;
  readonly kind: Kind;
  readonly status: Status;
  readonly auto_approve: boolean;
  readonly inputs: string;
  readonly commit: string | null;
  readonly approved_by: string | null;
  readonly cancel: Cancel | null;
  readonly lease: string | null;
  readonly losses: number;
  readonly began_applying: boolean;
  readonly outcome: string | null;
}

export interface RunRequest {
  readonly kind: Kind;
  readonly autoApprove?: boolean | undefined;
  readonly revision?: number | undefined;
}

export function createRun(db: Database, who: string, deployment: string, request: RunRequest): Promise<Run> {
  return db.transaction(async (tx) => getRun(tx, await enqueue(db, tx, who, deployment, request)));
}

async function enqueue(db: Database, tx: Sql, who: string, name: string, request: RunRequest): Promise<string> {
  const { kind, autoApprove = false, revision } = request;
  const deployment = await lockDeployment(tx, name);
  const named = revision === undefined ? undefined : await findRevision(tx, name, revision);
  if (revision !== undefined && !named) refuse(404, `"${name}" has no revision ${revision}.`);
  if (named?.kind === "destroy" && kind !== "destroy")
    refuse(409, `Revision ${revision} destroyed everything. Name an earlier one, or start a destroy.`);
  const [run] = await tx.query<RunRow>(
    `insert into terrane.runs (deployment, kind, auto_approve, inputs, commit, requested_by)
     values ($1, $2, $3, $4, $5, $6) returning id`,
    [name, kind, autoApprove, (named ?? deployment).inputs, named?.commit ?? null, who],
  );
  await audit(tx, who, `run.${kind}`, `${name} ${run!.id}`);
  await offerNext(db, tx, name);
  return run!.id;
}

/** Only a deployment's oldest unfinished run is ever offered to the workers. That gives both the order and the turn. */
export async function offerNext({ queue }: Database, tx: Sql, deployment: string): Promise<void> {
  const [oldest] = await tx.query<RunRow>(
    "select id, status from terrane.runs where deployment = $1 and finished_at is null order by position limit 1",
    [deployment],
  );
  if (oldest?.status === "queued") await queue.offer(tx, oldest.id);
}

export async function lockRun(tx: Sql, id: string): Promise<RunRow> {
  await lockDeployment(tx, (await getRun(tx, id)).deployment);
  return (await tx.query<RunRow>("select * from terrane.runs where id = $1 for no key update", [id]))[0]!;
}

export async function finish(tx: Sql, id: string, status: Status, error: string | null = null): Promise<void> {
  await tx.query("update terrane.runs set status = $2, error = $3, finished_at = now() where id = $1", [
    id,
    status,
    error,
  ]);
  await tx.query("update terrane.plans set sealed_bundle = null where run = $1", [id]);
}

export function approveRun(db: Database, who: string, id: string): Promise<Run> {
  return db.transaction(async (tx) => {
    const { status, deployment } = await lockRun(tx, id);
    if (status !== "awaiting-approval") refuse(409, `This run awaits no approval: its status is "${status}".`);
    await tx.query("update terrane.runs set status = 'queued', approved_by = $2 where id = $1", [id, who]);
    await audit(tx, who, "run.approve", `${deployment} ${id}`);
    await offerNext(db, tx, deployment);
    return getRun(tx, id);
  });
}

/** A run that has a worker is canceled once that worker has stopped it. */
export function cancelRun(db: Database, who: string, id: string, cancel: Cancel): Promise<Run> {
  return db.transaction(async (tx) => {
    const run = await lockRun(tx, id);
    if (isFinished(run.status)) refuse(409, `This run has finished already: its status is "${run.status}".`);
    if (run.lease === null) await finish(tx, id, "canceled");
    else if (run.cancel !== "at-once")
      await tx.query("update terrane.runs set cancel = $2 where id = $1", [id, cancel]);
    await audit(tx, who, "run.cancel", `${run.deployment} ${id}`);
    await offerNext(db, tx, run.deployment);
    return getRun(tx, id);
  });
}

/** False if none was due. A check that still waits is not joined by another. */
export function startDueDriftCheck(db: Database): Promise<boolean> {
  return db.transaction(async (tx) => {
    const [due] = await tx.query<{ name: string; drift_schedule: string }>(
      `select name, drift_schedule from terrane.deployments where next_drift_at <= now()
       order by next_drift_at limit 1 for no key update skip locked`,
    );
    if (!due) return false;
    // By the database's clock too, lest a slow one here make it due again at once.
    await tx.query(
      "update terrane.deployments set next_drift_at = greatest($2, now() + interval '1 second') where name = $1",
      [due.name, nextTime(due.drift_schedule)],
    );
    const waiting = await tx.query(
      "select from terrane.runs where deployment = $1 and kind = 'drift' and finished_at is null",
      [due.name],
    );
    if (waiting.length === 0) await enqueue(db, tx, "(schedule)", due.name, { kind: "drift" });
    return true;
  });
}

const COLUMNS = `
  id, deployment, kind, status, auto_approve as "autoApprove", commit, requested_by as "requestedBy",
  approved_by as "approvedBy", cancel is not null and finished_at is null as canceling, worker,
  (select headline from terrane.plans where run = id) as headline, error, ${iso("created_at")} as "createdAt",
  ${iso("started_at")} as "startedAt", ${iso("finished_at")} as "finishedAt"`;

export async function getRun(sql: Sql, id: string): Promise<Run> {
  const [run] = await sql.query<Run>(`select ${COLUMNS} from terrane.runs where id = $1`, [id]);
  return run ?? refuse(404, `There is no run ${id}.`);
}

export async function listRuns(sql: Sql, deployment: string, paging: Paging): Promise<Page<Run>> {
  await checkExists(sql, deployment);
  const rows = await sql.query<Run>(
    `select ${COLUMNS} from terrane.runs
     where deployment = $1 and ($2::text is null or position < (
       select position from terrane.runs where deployment = $1 and id::text = $2))
     order by position desc limit $3`,
    [deployment, paging.after ?? null, paging.limit + 1],
  );
  return pageOf(rows, paging, ({ id }) => id);
}
