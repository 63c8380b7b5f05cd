// One stand-in for each state backend. Each function starts its server and gives:
//   type, settings(name), env   the backend block for a fresh state called `name`, and the variables that it needs
//   read(name, workspace)       the stored text, fetched from where the peers keep it
//   lock(name)                  the id of the lock on the default workspace, if it is held
//   noWorkspaces                it has only one state
//   connectionLock              its lock ends with the connection
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { startFakeGcp } from "./fake-gcp/server.mjs";
import { listen } from "./listen.mjs";
import { startAzurite } from "./servers/azurite.mjs";
import { answerStateRequest } from "./servers/http-state.mjs";
import { startMoto, startSignatureGate } from "./servers/moto.mjs";
import { startPostgres } from "./servers/postgres.mjs";

const BUCKET = "acme-tfstate";
const idOf = (lockInfo) => JSON.parse(lockInfo ?? "{}").ID;

async function startAws() {
  const moto = await startMoto();
  async function dynamo(action, request) {
    const headers = { "content-type": "application/x-amz-json-1.0", "x-amz-target": `DynamoDB_20120810.${action}` };
    const body = JSON.stringify({ TableName: "locks", ...request });
    return (await moto.call("dynamodb", "/", { method: "POST", headers, body })).json();
  }
  await moto.call("s3", `/${BUCKET}`, { method: "PUT" });
  await dynamo("CreateTable", {
    BillingMode: "PAY_PER_REQUEST",
    KeySchema: [{ AttributeName: "LockID", KeyType: "HASH" }],
    AttributeDefinitions: [{ AttributeName: "LockID", AttributeType: "S" }],
  });
  const url = await startSignatureGate(moto);
  const endpoints = { s3: url, dynamodb: url, sts: url, iam: url };
  return {
    moto,
    settings: (name) => ({
      bucket: BUCKET,
      key: `${name}/app.tfstate`,
      region: "us-east-1",
      use_path_style: true,
      endpoints,
    }),
    key: (name, workspace) => `${BUCKET}/${workspace === "default" ? "" : `env:/${workspace}/`}${name}/app.tfstate`,
    object: (key) => moto.call("s3", `/${key}`).then((reply) => (reply.ok ? reply.text() : undefined)),
    item: async (id) => (await dynamo("GetItem", { Key: { LockID: { S: id } } })).Item,
  };
}

export const backends = {
  async gcs() {
    // Small pages, so that listing must follow nextPageToken.
    const gcp = await startFakeGcp({ buckets: [BUCKET], pageSize: 2 });
    const object = (name) => gcp.cloud.objects.get(BUCKET).find(({ meta }) => meta.name === name && !meta.timeDeleted);
    return {
      type: "gcs",
      gcp,
      env: gcp.env,
      settings: (name) => ({ bucket: BUCKET, prefix: name }),
      read: (name, workspace) => object(`${name}/${workspace}.tfstate`)?.data.toString(),
      lock: (name) => object(`${name}/default.tflock`)?.meta.generation,
    };
  },

  async "s3-lockfile"() {
    const { moto, settings, key, object } = await startAws();
    return {
      type: "s3",
      moto,
      settings: (name) => ({ ...settings(name), use_lockfile: true }),
      read: (name, workspace) => object(key(name, workspace)),
      lock: async (name) => idOf(await object(`${key(name, "default")}.tflock`)),
    };
  },

  async "s3-dynamodb"() {
    const { moto, settings, key, object, item } = await startAws();
    return {
      type: "s3",
      moto,
      settings: (name) => ({ ...settings(name), dynamodb_table: "locks" }),
      async read(name, workspace) {
        const text = await object(key(name, workspace));
        const digest = (await item(`${key(name, workspace)}-md5`))?.Digest.S;
        assert.equal(digest, text && createHash("md5").update(text).digest("hex"), "the digest in DynamoDB is stale");
        return text;
      },
      lock: async (name) => idOf((await item(key(name, "default")))?.Info.S),
    };
  },

  async pg() {
    const { url, sql } = await startPostgres();
    const advisoryLock = "locktype = 'advisory' and classid = 0 and objid::bigint = id and objsubid = 1";
    return {
      type: "pg",
      sql,
      env: { PG_CONN_STR: url },
      connectionLock: true,
      settings: (name) => ({ schema_name: name }),
      read: (name, workspace) => sql(`select data from "${name}".states where name = '${workspace}'`),
      lock: (name) => sql(`select id from "${name}".states join pg_locks on ${advisoryLock} where name = 'default'`),
    };
  },

  async http() {
    const slots = {};
    const slot = (name) => (slots[name] ??= { state: null, lock: null });
    const { url } = await listen((request) => {
      const [, name, suffix] = request.path.split("/");
      if (request.headers.authorization !== `Basic ${btoa("terraform:secret")}`) return { status: 401 };
      if (request.method.endsWith("LOCK") !== (suffix === "lock")) return { status: 405 };
      return answerStateRequest(slot(name), request);
    });
    return {
      type: "http",
      env: { TF_HTTP_PASSWORD: "secret" },
      noWorkspaces: true,
      settings: (name) => ({
        address: `${url}/${name}`,
        lock_address: `${url}/${name}/lock`,
        unlock_address: `${url}/${name}/lock`,
        username: "terraform",
      }),
      read: (name) => slot(name).state ?? undefined,
      lock: (name) => idOf(slot(name).lock),
    };
  },

  async azurerm() {
    const azurite = await startAzurite();
    const { account, env, call } = azurite;
    assert.equal((await call("PUT", "/tfstate", "restype=container")).status, 201);
    return {
      type: "azurerm",
      azurite,
      env,
      settings: (name) => ({ storage_account_name: account, container_name: "tfstate", key: `${name}.tfstate` }),
      async read(name, workspace) {
        const suffix = workspace === "default" ? "" : `env%3A${workspace}`;
        const { status, text } = await call("GET", `/tfstate/${name}.tfstate${suffix}`);
        return status === 200 ? text : undefined;
      },
      async lock(name) {
        const { headers } = await call("HEAD", `/tfstate/${name}.tfstate`);
        return headers["x-ms-lease-status"] === "locked" ? idOf(atob(headers["x-ms-meta-terraformlockid"])) : undefined;
      },
    };
  },
};
