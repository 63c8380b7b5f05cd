// Cloud Storage: buckets, and objects with generations, preconditions and customer keys.
import { createHash, randomUUID } from "node:crypto";
import { find, merge, mustMatch, now, Raw, refuse } from "./api.mjs";
import { crc32c, splitMultipart } from "./upload-body.mjs";

export function storageApi({ route, cloud, projectNumber, origin }) {
  const { buckets, objects } = cloud; // objects: bucket name -> every kept generation, oldest first
  const uploads = new Map();
  let lastGeneration = 0;
  const live = (bucket, name) => find(objects, bucket).find((o) => o.meta.name === name && !o.meta.timeDeleted);
  const drop = (bucket, object) =>
    objects.set(
      bucket,
      objects.get(bucket).filter((o) => o !== object),
    );
  const retire = (bucket, object) => {
    if (buckets.get(bucket).versioning?.enabled) object.meta.timeDeleted = now();
    else drop(bucket, object);
  };
  function preconditions(object, query) {
    for (const [parameter, field] of [
      ["ifGenerationMatch", "generation"],
      ["ifMetagenerationMatch", "metageneration"],
    ]) {
      if (query.has(parameter) && query.get(parameter) !== (object?.meta[field] ?? "0")) {
        refuse(412, "conditionNotMet", `Precondition ${parameter} does not hold`);
      }
    }
  }
  function lookUp(bucket, name, query) {
    const generation = query.get("generation");
    const object = generation
      ? find(objects, bucket).find((o) => o.meta.name === name && o.meta.generation === generation)
      : live(bucket, name);
    if (!object) refuse(404, "notFound", `No such object: ${bucket}/${name}`);
    preconditions(object, query);
    return object;
  }
  function customerKey(headers) {
    if (!headers["x-goog-encryption-key"]) return undefined;
    const digest = createHash("sha256")
      .update(Buffer.from(headers["x-goog-encryption-key"], "base64"))
      .digest("base64");
    if (digest !== headers["x-goog-encryption-key-sha256"])
      refuse(400, "customerEncryptionKeySha256IsInvalid", "The key does not match its digest");
    return digest;
  }
  function store(bucket, given, data, query, headers) {
    const name = query.get("name") ?? given.name ?? refuse(400, "required", "The object needs a name");
    const previous = live(bucket, name);
    preconditions(previous, query);
    const sums = { crc32c: crc32c(data), md5Hash: createHash("md5").update(data).digest("base64") };
    const claimed = headers["x-goog-hash"] ?? "";
    for (const [field, label] of [
      ["crc32c", "crc32c"],
      ["md5Hash", "md5"],
    ]) {
      const value = given[field] ?? new RegExp(`${label}=([^,\\s]+)`).exec(claimed)?.[1];
      if (value && value !== sums[field]) refuse(400, "invalid", `The ${label} checksum does not match the data`);
    }
    const keySha256 = customerKey(headers);
    if (previous) retire(bucket, previous);
    const generation = String((lastGeneration = Math.max(lastGeneration + 1, Date.now() * 1000)));
    const path = `storage/v1/b/${bucket}/o/${encodeURIComponent(name)}`;
    const meta = {
      ...given,
      ...sums,
      kind: "storage#object",
      id: `${bucket}/${name}/${generation}`,
      name,
      bucket,
      generation,
      metageneration: "1",
      contentType: given.contentType ?? "application/octet-stream",
      size: String(data.length),
      storageClass: "STANDARD",
      etag: generation,
      timeCreated: now(),
      updated: now(),
      selfLink: `${origin()}/${path}`,
      mediaLink: `${origin()}/download/${path}?generation=${generation}&alt=media`,
      kmsKeyName: query.get("kmsKeyName") ?? given.kmsKeyName,
      customerEncryption: keySha256 && { encryptionAlgorithm: "AES256", keySha256 },
    };
    objects.get(bucket).push({ meta, data });
    return meta;
  }
  function download({ meta, data }, headers) {
    if (customerKey(headers) !== meta.customerEncryption?.keySha256)
      refuse(400, "customerEncryptionKeyIsIncorrect", "Wrong or missing encryption key");
    const reply = {
      "content-type": meta.contentType,
      "last-modified": new Date(meta.updated).toUTCString(),
      "x-goog-generation": meta.generation,
      "x-goog-metageneration": meta.metageneration,
      "x-goog-hash": [`crc32c=${meta.crc32c}`, `md5=${meta.md5Hash}`],
      "x-goog-stored-content-length": meta.size,
      "x-goog-stored-content-encoding": "identity",
    };
    const range = /^bytes=(\d+)-(\d*)$/.exec(headers.range ?? "");
    if (!range) return new Raw(200, reply, data);
    const last = Math.min(range[2] ? Number(range[2]) : Infinity, data.length - 1);
    return new Raw(
      206,
      { ...reply, "content-range": `bytes ${range[1]}-${last}/${data.length}` },
      data.subarray(Number(range[1]), last + 1),
    );
  }
  function createBucket(given, project) {
    mustMatch(/^[a-z0-9][a-z0-9._-]{1,61}[a-z0-9]$/, given.name);
    if (buckets.has(given.name)) refuse(409, "conflict", `The bucket name '${given.name}' is taken`);
    const bucket = merge(
      {
        kind: "storage#bucket",
        id: given.name,
        selfLink: `https://www.googleapis.com/storage/v1/b/${given.name}`,
        projectNumber: projectNumber(project),
        metageneration: "1",
        storageClass: "STANDARD",
        timeCreated: now(),
        updated: now(),
        iamConfiguration: { uniformBucketLevelAccess: { enabled: false }, publicAccessPrevention: "inherited" },
        softDeletePolicy: { retentionDurationSeconds: "604800", effectiveTime: now() },
      },
      { ...given, location: (given.location ?? "US").toUpperCase() },
    );
    buckets.set(bucket.name, bucket);
    objects.set(bucket.name, []);
    return bucket;
  }

  route("POST /storage/v1/b", ({ json, query }) =>
    createBucket(json(), query.get("project") ?? refuse(400, "required", "project is required")),
  );
  route("GET /storage/v1/b", () => ({ kind: "storage#buckets", items: [...buckets.values()] }));
  route("GET /storage/v1/b/*", (_, name) => find(buckets, name));
  route("PATCH /storage/v1/b/*", ({ json }, name) => {
    const bucket = find(buckets, name);
    return merge(bucket, { ...json(), metageneration: String(Number(bucket.metageneration) + 1), updated: now() });
  });
  route("DELETE /storage/v1/b/*", (_, name) => {
    if (find(objects, name).length) refuse(409, "conflict", `The bucket '${name}' is not empty`);
    buckets.delete(name);
    objects.delete(name);
    return new Raw(204);
  });
  route("GET /storage/v1/b/*/anywhereCaches", (_, name) => find(buckets, name) && { kind: "storage#anywhereCaches" });
  route("GET /storage/v1/b/*/o", ({ query }, bucket) => {
    const prefix = query.get("prefix") ?? "";
    const delimiter = query.get("delimiter");
    const entries = new Map();
    for (const { meta } of find(objects, bucket)) {
      if (!meta.name.startsWith(prefix) || (meta.timeDeleted && query.get("versions") !== "true")) continue;
      const cut = delimiter ? meta.name.indexOf(delimiter, prefix.length) : -1;
      if (cut < 0) entries.set(`${meta.name}\0${meta.generation}`, meta);
      else entries.set(meta.name.slice(0, cut + delimiter.length), null);
    }
    const after = Buffer.from(query.get("pageToken") ?? "", "base64url").toString();
    const keys = [...entries.keys()].sort().filter((key) => key > after);
    const page = keys.slice(0, Math.min(Number(query.get("maxResults")) || Infinity, cloud.pageSize));
    const items = page.map((key) => entries.get(key)).filter(Boolean);
    const prefixes = page.filter((key) => !entries.get(key));
    return {
      // as on the real service, an empty list is left out
      kind: "storage#objects",
      items: items.length ? items : undefined,
      prefixes: prefixes.length ? prefixes : undefined,
      nextPageToken: page.length < keys.length ? Buffer.from(page.at(-1)).toString("base64url") : undefined,
    };
  });
  const getObject = ({ query, headers }, bucket, name) => {
    const object = lookUp(bucket, name, query);
    return query.get("alt") === "media" ? download(object, headers) : object.meta;
  };
  route("GET /storage/v1/b/*/o/*", getObject);
  route("GET /download/storage/v1/b/*/o/*", getObject);
  route("PATCH /storage/v1/b/*/o/*", ({ query, json }, bucket, name) => {
    const { meta } = lookUp(bucket, name, query);
    return merge(meta, { ...json(), metageneration: String(Number(meta.metageneration) + 1), updated: now() });
  });
  route("DELETE /storage/v1/b/*/o/*", ({ query }, bucket, name) => {
    (query.has("generation") ? drop : retire)(bucket, lookUp(bucket, name, query));
    return new Raw(204);
  });
  route("POST /storage/v1/b/*/o/*/rewriteTo/b/*/o/*", ({ query, headers }, bucket, name, toBucket, toName) => {
    const { meta, data } = lookUp(
      bucket,
      name,
      new URLSearchParams({ generation: query.get("sourceGeneration") ?? "" }),
    );
    const resource = store(
      toBucket,
      { name: toName, contentType: meta.contentType, metadata: meta.metadata },
      data,
      query,
      headers,
    );
    return {
      kind: "storage#rewriteResponse",
      done: true,
      totalBytesRewritten: meta.size,
      objectSize: meta.size,
      resource,
    };
  });
  function continueUpload({ query, headers, body }) {
    const upload = find(uploads, query.get("upload_id"));
    if (upload.result) return upload.result;
    const [, start, last, total] =
      /^bytes (?:(\d+)-(\d+|\*)|\*)\/(\d+|\*)$/.exec(headers["content-range"] ?? "bytes 0-*/*") ??
      refuse(400, "invalid", "Bad Content-Range");
    if (Number(start) > upload.data.length) refuse(400, "invalid", "The chunk leaves a gap");
    if (start) upload.data = Buffer.concat([upload.data.subarray(0, Number(start)), body]);
    if (last === "*" || Number(total) === upload.data.length) {
      return (upload.result = store(upload.bucket, upload.given, upload.data, upload.query, {
        ...upload.headers,
        ...headers,
      }));
    }
    const range = upload.data.length ? { range: `bytes=0-${upload.data.length - 1}` } : {};
    return headers["x-guploader-no-308"]
      ? new Raw(200, { ...range, "x-http-status-code-override": "308" })
      : new Raw(308, range);
  }
  route("PUT /upload/storage/v1/b/*/o", continueUpload);
  route("POST /upload/storage/v1/b/*/o", (request, bucket) => {
    const { query, headers, body, json } = request;
    if (query.has("upload_id")) return continueUpload(request);
    find(buckets, bucket);
    switch (query.get("uploadType")) {
      case "media":
        return store(bucket, { contentType: headers["content-type"] }, body, query, headers);
      case "multipart": {
        const [meta, content] = splitMultipart(body, headers["content-type"]);
        return store(bucket, { contentType: content.type, ...JSON.parse(meta.data) }, content.data, query, headers);
      }
      case "resumable": {
        const id = randomUUID();
        const given = { contentType: headers["x-upload-content-type"], ...json() };
        preconditions(live(bucket, query.get("name") ?? given.name), query);
        uploads.set(id, { bucket, given, query, headers, data: Buffer.alloc(0) });
        return new Raw(200, {
          location: `${origin()}/upload/storage/v1/b/${bucket}/o?uploadType=resumable&upload_id=${id}`,
        });
      }
      default:
        return refuse(400, "invalid", "Unknown uploadType");
    }
  });
  // The XML API's download, /BUCKET/OBJECT, which the Go client reads through.
  const xmlDownload = ({ query, headers }, bucket, name) => {
    if (headers["x-goog-if-generation-match"]) query.set("ifGenerationMatch", headers["x-goog-if-generation-match"]);
    return download(lookUp(bucket, name, query), headers);
  };
  return { createBucket, xmlDownload };
}
