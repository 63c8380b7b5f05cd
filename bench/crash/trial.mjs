// One interrupted apply, and the inquiry after it. The inquiry uses standard commands only.
import { setTimeout as sleep } from "node:timers/promises";
import { Sandbox } from "../sandbox.mjs";
import * as estate from "./estate.mjs";
import { startStateServer } from "./state-server.mjs";

const COMMAND_LIMIT_SECONDS = 180;
const ORPHAN_GRACE_MS = 3000;

function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** Starts the apply, and strikes `delayMs` after `objects` new objects have come to exist. */
async function interruptedApply(sandbox, server, scenario, { objects, delayMs }) {
  const count = () => estate.objectsOnDisk(sandbox).length;
  const target = count() + objects;
  const apply = sandbox.start(["apply", "-auto-approve"]);
  let ended = false;
  const done = apply.done.finally(() => (ended = true));
  while (!ended && count() < target) await sleep(5);
  await sleep(delayMs);
  if (ended) throw new Error(`the apply ended before it could be interrupted: ${(await done).stderr.slice(0, 300)}`);
  apply.tree.sample();
  const atStrike = count();
  scenario.strike(apply, server);
  const result = await done;

  const providers = () => apply.tree.survivors().filter((survivor) => survivor.provider).length;
  const deadline = Date.now() + ORPHAN_GRACE_MS;
  while (providers() > 0 && Date.now() < deadline) await sleep(50);
  const orphans = providers();
  apply.tree.killSurvivors();
  while (apply.tree.survivors().length > 0) await sleep(10);
  return { ...result, orphans, createdAfter: count() - atStrike };
}

/** What the engine would create now, and the text of its warnings; null when it cannot plan. */
async function nextPlan(sandbox) {
  const { code, stdout } = await sandbox.run("plan", "-json");
  if (code !== 0) return null;
  const events = stdout.split("\n").map(parseJson).filter(Boolean);
  const ofType = (type) => events.filter((event) => event.type === type);
  if (ofType("change_summary").length === 0) throw new Error('"plan -json" printed no change_summary');
  const creations = ofType("planned_change").filter(({ change }) => ["create", "replace"].includes(change.action));
  return {
    creates: new Set(creations.map(({ change }) => change.resource.addr)),
    warned: new Set(JSON.stringify(ofType("diagnostic")).match(/local_file\.\w+/g)),
  };
}

/** Plans, doing by hand what an operator would have to do first, and says what that was. */
async function planWithRepairs(sandbox, server) {
  const repairs = { manualLocks: 0, manualPushes: 0 };
  let plan = await nextPlan(sandbox);
  if (!plan && server?.lock) {
    repairs.manualLocks++;
    await sandbox.ask("force-unlock", "-force", parseJson(server.lock).ID);
    plan = await nextPlan(sandbox);
  } else if (!plan && (await sandbox.run("plan", "-lock=false")).code === 0) {
    throw new Error("a local lock outlived its owner, and blocks the next plan");
  }
  const forgetful = !plan || estate.objectsOnDisk(sandbox).some((address) => plan.creates.has(address));
  if (forgetful && sandbox.read("errored.tfstate") !== null) {
    repairs.manualPushes++;
    await sandbox.run("state", "push", "errored.tfstate");
    plan = await nextPlan(sandbox);
  }
  return { plan, repairs };
}

const stateList = async (sandbox) => (await sandbox.run("state", "list")).stdout.split("\n");

/** What a colleague, or the next CI job, sees: the same backend, but a new folder and home. */
async function listFromElsewhere(command, files) {
  const sandbox = new Sandbox(command, files, COMMAND_LIMIT_SECONDS);
  try {
    await sandbox.ask("init");
    return await stateList(sandbox);
  } finally {
    sandbox.close();
  }
}

async function converges(sandbox) {
  if ((await sandbox.run("apply", "-auto-approve")).code !== 0) return false;
  const known = await stateList(sandbox);
  return estate.objectsOnDisk(sandbox).filter((address) => known.includes(address)).length === estate.ALL_OBJECTS;
}

/** Resolves to the counts of one trial; throws when the engine cannot be taken through it. */
export async function trial(command, scenario, moment, pauseMs) {
  const server = scenario.backend === "http" ? await startStateServer() : null;
  const files = { "earlier.tf": estate.earlier, "backend.tf": server?.config ?? "" };
  const sandbox = new Sandbox(command, files, COMMAND_LIMIT_SECONDS);
  try {
    await sandbox.ask("init");
    const printed = estate.reportedComplete(await sandbox.ask("apply", "-auto-approve"));
    // Otherwise an engine could pass by keeping quiet.
    if (printed.length !== estate.ALL_OBJECTS - estate.NEW_OBJECTS)
      throw new Error('"ADDRESS: Creation complete" is not printed for every object');

    sandbox.write({ "additions.tf": estate.additions(pauseMs) });
    const writesBefore = server?.writes;
    const apply = await interruptedApply(sandbox, server, scenario, moment);
    if (apply.exceeded) throw new Error(`the interrupted apply passed the ${apply.exceeded} limit`);
    if (server?.refusing && apply.code === 0)
      throw new Error("the apply reported success although its state was refused");
    printed.push(...estate.reportedComplete(apply.stdout));
    const uploads = server ? server.writes - writesBefore : null;
    if (server) server.refusing = false;

    const existing = estate.objectsOnDisk(sandbox);
    const damaged = !parseJson(server ? server.state : sandbox.read("terraform.tfstate"));
    const seenElsewhere = server && (await listFromElsewhere(command, files));
    const { plan, repairs } = await planWithRepairs(sandbox, server);
    const forgotten = existing.filter((address) => !plan || plan.creates.has(address));
    const inFlight = forgotten.filter((address) => !printed.includes(address));
    return {
      existing: existing.length,
      printed: printed.length,
      lostPrinted: forgotten.length - inFlight.length,
      lostInFlight: inFlight.length,
      unwarned: inFlight.filter((address) => !plan?.warned.has(address)).length,
      lostElsewhere: seenElsewhere && printed.filter((address) => !seenElsewhere.includes(address)).length,
      unreadable: Number(damaged || !plan),
      ...repairs,
      orphans: apply.orphans,
      createdAfter: apply.createdAfter,
      uploads,
      stuck: Number(!(await converges(sandbox))),
    };
  } finally {
    sandbox.close();
    server?.close();
  }
}
