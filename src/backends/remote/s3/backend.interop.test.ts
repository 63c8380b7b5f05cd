import { beforeAll, expect, test } from "vitest";
import { freshName, lockInfo, openBackend, stateText, store, textOf } from "../../../../test/backends/open.ts";
import { backends } from "../../../../test/rig/backends.mjs";
import { listen } from "../../../../test/rig/listen.mjs";
import { project } from "../../../../test/rig/project.ts";

let rig;
beforeAll(async () => void (rig = await backends["s3-dynamodb"]()));

const slotOf = async (name, settings) =>
  (await openBackend("s3", { ...rig.settings(name), ...settings })).slot("default");

test("a digest left stale by a run of ours that was cut is mended under the lock", async () => {
  const name = freshName();
  await store(await slotOf(name), 1);
  await store(await slotOf(name, { dynamodb_table: null }), 2);
  const slot = await slotOf(name);
  expect(await textOf(slot)).toBe(stateText(2));
  await expect(rig.read(name, "default")).rejects.toThrow("stale");
  await slot.locking.acquire(lockInfo());
  await slot.read();
  expect(await rig.read(name, "default")).toBe(stateText(2));
});

test.each(["PUT", "DELETE"])("a state that was changed by a %s from outside is refused", async (method) => {
  const name = freshName();
  const slot = await slotOf(name);
  await store(slot, 1);
  await rig.moto.call("s3", `/acme-tfstate/${name}/app.tfstate`, { method });
  await expect(slot.read()).rejects.toThrow(`LockID "acme-tfstate/${name}/app.tfstate-md5"`);
});

test("with both locks on, a holder of only the table's keeps us out, and we leave no lock file", async () => {
  const name = freshName();
  const info = lockInfo();
  const { lock } = await (await slotOf(name)).locking.acquire(info);
  const [both, file] = [
    await slotOf(name, { use_lockfile: true }),
    await slotOf(name, { use_lockfile: true, dynamodb_table: null }),
  ];
  expect(await both.locking.acquire(lockInfo())).toMatchObject({ holder: { id: info.ID } });
  expect(await file.locking.holder()).toBeUndefined();
  await lock.release();

  await both.locking.acquire(info);
  await both.locking.forceUnlock(await file.locking.holder());
  expect(await both.locking.holder()).toBeUndefined();
});

test("without versioning, the history is the current state", async () => {
  const slot = await slotOf(freshName());
  for (const serial of [1, 2]) await store(slot, serial);
  expect(await slot.history.list(5)).toMatchObject([{ version: "null", note: { serial: 2 } }]);
  expect(Buffer.from(await slot.history.read("null")).toString()).toBe(stateText(2));
});

const CUSTOMER_KEY = Buffer.alloc(32, "k").toString("base64");
const KMS_KEY = "arn:aws:kms:us-east-1:111122223333:key/57ff7a43-341d-46b6-aee3-a450c9de6dc8";

test.each([
  { encrypt: true, acl: "private", state_tags: { "a b": "c:d" }, lock_tags: { e: "f" } },
  { encrypt: true, kms_key_id: KMS_KEY },
  { encrypt: true, sse_customer_key: CUSTOMER_KEY },
  { sse_customer_key: CUSTOMER_KEY },
])("with %j, objects are stored as OpenTofu stores them", async (options) => {
  let [puts, objects] = [{}, new Map()];
  const { url } = await listen(({ method, path, headers, body }) => {
    if (path === "/acme-tfstate") return { status: 200, body: "<ListBucketResult/>" };
    if (method === "PUT") {
      puts[path] = Object.entries(headers)
        .filter(([name]) => /encryption|acl|tagging|content-type/.test(name))
        .sort();
      objects.set(path, body);
    }
    return objects.has(path)
      ? { status: 200, headers: { etag: '"1"' }, body: objects.get(path) }
      : { status: 404, body: "<Error><Code>NoSuchKey</Code></Error>" };
  });
  const skips = { skip_credentials_validation: true, skip_requesting_account_id: true, skip_metadata_api_check: true };
  const { dynamodb_table: _, ...place } = rig.settings("k");
  const settings = {
    ...place,
    ...skips,
    ...options,
    use_lockfile: true,
    endpoints: { s3: url },
    access_key: "a",
    secret_key: "b",
  };
  const resource = { terraform_data: { a: {} } };
  const { tofu } = project({ "main.tf.json": JSON.stringify({ terraform: { backend: { s3: settings } }, resource }) });
  await tofu.ok("init");
  await tofu.apply();
  const theirs = puts;

  [puts, objects] = [{}, new Map()];
  const slot = (await openBackend("s3", settings)).slot("default");
  await slot.locking.acquire(lockInfo());
  await store(slot, 1);
  expect(puts).toEqual(theirs);
});
