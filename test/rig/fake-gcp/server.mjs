// An in-memory stand-in for a few Google Cloud APIs, modelled and not recorded. It refuses duplicates, missing
// dependencies, overlapping ranges and deleting what is in use. Any bearer token will do, and there is no IAM.
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "../listen.mjs";
import { ApiError, OPERATION_MS, Raw, refuse } from "./api.mjs";
import { computeApi } from "./compute.mjs";
import { runApi } from "./run.mjs";
import { secretApi } from "./secrets.mjs";
import { storageApi } from "./storage.mjs";

const STATUS = {
  400: "INVALID_ARGUMENT",
  401: "UNAUTHENTICATED",
  404: "NOT_FOUND",
  409: "ALREADY_EXISTS",
  412: "FAILED_PRECONDITION",
};
const XML_DOWNLOAD = /^(?:GET|HEAD) \/(?!(?:storage|compute|run|secretmanager|resourcemanager)\/v\d)([^/]+)\/(.+)$/;

const asJson = (status, value) =>
  new Raw(status, { "content-type": "application/json; charset=UTF-8" }, JSON.stringify(value));

function asRefusal(error) {
  const { code, reason, message } =
    error instanceof ApiError ? error : { code: 400, reason: "parseError", message: String(error) };
  return asJson(code, {
    error: { code, message, status: STATUS[code], errors: [{ domain: "global", reason, message }] },
  });
}

function createApis(cloud, origin) {
  const routes = [];
  const projects = new Map();
  const route = (pattern, handler) => routes.push([new RegExp(`^${pattern.replaceAll("*", "([^/]+)")}/?$`), handler]);
  const projectId = (project) => projects.get(project) ?? project;
  function projectNumber(project) {
    if (/^\d+$/.test(project)) return project;
    const number = String(1e11 + createHash("md5").update(project).digest().readUInt32BE());
    projects.set(number, project);
    return number;
  }

  const context = { cloud, origin, route, projectId, projectNumber };
  const { createBucket, xmlDownload } = storageApi(context);
  computeApi(context);
  runApi(context, secretApi(context));
  route("GET /resourcemanager/v1/projects/*", (_, project) => ({
    projectId: projectId(project),
    name: projectId(project),
    projectNumber: projectNumber(project),
    lifecycleState: "ACTIVE",
  }));
  routes.push([XML_DOWNLOAD, xmlDownload]);

  function answer({ method, path, query, headers, body }) {
    // Resumable uploads are let through: the Node client sends them no token unless the host is under googleapis.com.
    if (!/^Bearer \S/.test(headers.authorization ?? "") && query.get("uploadType") !== "resumable")
      refuse(401, "required", "No bearer token");
    const json = () => JSON.parse(body.toString() || "{}") ?? {};
    for (const [pattern, handler] of routes) {
      const match = pattern.exec(`${method} ${path}`);
      if (match) return handler({ query, headers, body, json }, ...match.slice(1).map(decodeURIComponent));
    }
    return refuse(400, "notModelled", `fake-gcp does not model ${method} ${path}`);
  }
  return { answer, createBucket };
}

const environment = (url) => ({
  HTTPS_PROXY: url,
  NO_PROXY: "127.0.0.1,localhost",
  GOOGLE_OAUTH_ACCESS_TOKEN: "test",
  GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT: `${url}/storage/v1/`,
  GOOGLE_STORAGE_CUSTOM_ENDPOINT: `${url}/storage/v1/`,
  GOOGLE_COMPUTE_CUSTOM_ENDPOINT: `${url}/compute/v1/`,
  GOOGLE_CLOUD_RUN_V2_CUSTOM_ENDPOINT: `${url}/run/v2/`,
  GOOGLE_SECRET_MANAGER_CUSTOM_ENDPOINT: `${url}/secretmanager/v1/`,
  GOOGLE_RESOURCE_MANAGER_CUSTOM_ENDPOINT: `${url}/resourcemanager/v1/`,
});

/** Starts the server. `buckets` are created at once, with versioning on. */
export async function startFakeGcp({ buckets = [], pageSize = 1000 } = {}) {
  const cloud = { pageSize };
  for (const kind of ["buckets", "objects", "networks", "subnetworks", "services", "secrets"]) cloud[kind] = new Map();
  const { answer, createBucket } = createApis(cloud, () => url);
  for (const name of buckets) createBucket({ name, versioning: { enabled: true } }, "bootstrap");

  const { url, server, close } = await listen(async (request) => {
    const { method, path } = request;
    await fake.before?.(method, path);
    const value = await Promise.resolve(request).then(answer).catch(asRefusal);
    const reply = value instanceof Raw ? value : asJson(200, value);
    fake.requests.push({ method, path: decodeURIComponent(path), status: reply.status });
    return reply;
  });
  // On start the provider asks a fixed Google address who the caller is, and retries for minutes if it is unreachable.
  // Acting as a proxy that refuses every tunnel gives it a final answer at once, which it shrugs off.
  server.on("connect", (_, socket) =>
    socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n"),
  );

  const fake = {
    url,
    close,
    /** Points the google provider and the gcs backend here. */
    env: environment(url),
    /** The live data, in Maps. */
    cloud,
    /** Every { method, path, status } so far. */
    requests: [],
    /** Set it to an async (method, path) => {} to hold requests up. */
    before: undefined,
    /** Calls the API as someone in the console would. */
    async api(method, path, body) {
      const response = await fetch(url + path, {
        method,
        headers: { authorization: "Bearer console" },
        body: body && JSON.stringify(body),
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
      if (text.includes("operations/")) await sleep(OPERATION_MS + 50);
      return text && JSON.parse(text);
    },
  };
  return fake;
}
