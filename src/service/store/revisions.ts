import { type Json, parseJson } from "../../values/json.ts";
import type { Sql } from "../database/sql.ts";
import type { Kind, Page, PlanSummary, Revision } from "../model.ts";
import { checkExists } from "./deployments.ts";
import { decodeInputs, iso, numberAfter, type Paging, pageOf } from "./rows.ts";

interface Applied {
  readonly kind: Kind;
  readonly inputs: string;
  readonly commit: string;
}

/** Without a number, the latest. */
export async function findRevision(sql: Sql, deployment: string, number?: number): Promise<Applied | undefined> {
  const [found] = await sql.query<Applied>(
    `select kind, inputs, commit from terrane.revisions join terrane.runs on id = run
     where revisions.deployment = $1 and ($2::bigint is null or number = $2) order by number desc limit 1`,
    [deployment, number ?? null],
  );
  return found;
}

export async function addRevision(tx: Sql, deployment: string, run: string, outputs: string): Promise<void> {
  await tx.query(
    `insert into terrane.revisions (deployment, number, run, outputs)
     select $1, coalesce(max(number), 0) + 1, $2, $3 from terrane.revisions where deployment = $1`,
    [deployment, run, outputs],
  );
}

type Row = Pick<Revision, "number" | "run" | "requestedBy" | "approvedBy" | "createdAt"> &
  Applied & { summary: string; outputs: string };

export async function listRevisions(
  sql: Sql,
  deployment: string,
  paging: Paging,
  showSensitive: boolean,
): Promise<Page<Revision>> {
  await checkExists(sql, deployment);
  const rows = await sql.query<Row>(
    `select number, run, kind, commit, inputs, requested_by as "requestedBy", approved_by as "approvedBy", summary,
       outputs, ${iso("finished_at")} as "createdAt"
     from terrane.revisions join terrane.runs on id = run join terrane.plans using (run)
     where revisions.deployment = $1 and ($2::bigint is null or number < $2) order by number desc limit $3`,
    [deployment, numberAfter(paging), paging.limit + 1],
  );
  const revisions = rows.map(({ inputs, summary, outputs, ...rest }) => {
    const { counts, changes }: PlanSummary = JSON.parse(summary);
    return { ...rest, ...decodeInputs(inputs), counts, changes, outputs: outputsOf(outputs, showSensitive) };
  });
  return pageOf(revisions, paging, ({ number }) => number);
}

function outputsOf(text: string, showSensitive: boolean) {
  const outputs = parseJson(text) as ReadonlyMap<string, ReadonlyMap<string, Json>>;
  if (showSensitive) return outputs;
  return new Map(Array.from(outputs, ([name, one]) => [name, one.get("sensitive") ? { sensitive: true } : one]));
}
