// Secret Manager: secrets and their versions.
import { find, merge, mustBeNew, mustMatch, now, refuse, under } from "./api.mjs";

export function secretApi({ route, cloud, projectNumber, projectId }) {
  const { secrets } = cloud; // "projects/ID/secrets/NAME" -> { meta, versions: [{ meta, data }] }
  const key = (project, id) => `projects/${projectId(project)}/secrets/${id}`;
  function version(project, id, number) {
    const { versions } = find(secrets, key(project, id));
    return (
      (number === "latest" ? versions.at(-1) : versions[number - 1]) ??
      refuse(404, "notFound", `Secret '${id}' has no version ${number}`)
    );
  }
  const S = "/secretmanager/v1/projects/*/secrets";
  route(`POST ${S}`, ({ query, json }, project) => {
    const id = query.get("secretId");
    mustMatch(/^[\w-]{1,255}$/, id);
    mustBeNew(secrets, key(project, id));
    if (!json().replication) refuse(400, "required", "replication is required");
    // The service answers with the project's number, whichever form the caller used.
    const meta = merge({ name: `projects/${projectNumber(project)}/secrets/${id}`, createTime: now() }, json());
    secrets.set(key(project, id), { meta, versions: [] });
    return meta;
  });
  route(`GET ${S}`, (_, project) => ({ secrets: under(secrets, key(project, "")).map((s) => s.meta) }));
  route(`GET ${S}/*`, (_, project, id) => find(secrets, key(project, id)).meta);
  route(`PATCH ${S}/*`, ({ query, json }, project, id) => {
    const { meta } = find(secrets, key(project, id));
    for (const field of (query.get("updateMask") ?? "").split(",")) meta[field] = json()[field];
    return meta;
  });
  route(`DELETE ${S}/*`, (_, project, id) => find(secrets, key(project, id)) && secrets.delete(key(project, id)) && {});
  route(`POST ${S}/*:addVersion`, ({ json }, project, id) => {
    const secret = find(secrets, key(project, id));
    const data = Buffer.from(json().payload?.data || refuse(400, "required", "The payload is empty"), "base64");
    const meta = {
      name: `${secret.meta.name}/versions/${secret.versions.length + 1}`,
      createTime: now(),
      state: "ENABLED",
    };
    secret.versions.push({ meta, data });
    return meta;
  });
  route(`GET ${S}/*/versions`, (_, project, id) => ({
    versions: find(secrets, key(project, id))
      .versions.map((v) => v.meta)
      .reverse(),
  }));
  route(`GET ${S}/*/versions/*:access`, (_, ...path) => {
    const { meta, data } = version(...path);
    if (meta.state !== "ENABLED") refuse(400, "failedPrecondition", `${meta.name} is ${meta.state}`);
    return { name: meta.name, payload: { data: data.toString("base64") } };
  });
  route(`GET ${S}/*/versions/*`, (_, ...path) => version(...path).meta);
  for (const [verb, state] of [
    ["enable", "ENABLED"],
    ["disable", "DISABLED"],
    ["destroy", "DESTROYED"],
  ]) {
    route(`POST ${S}/*/versions/*:${verb}`, (_, ...path) => {
      const { meta } = version(...path);
      if (meta.state === "DESTROYED") refuse(400, "failedPrecondition", `${meta.name} is DESTROYED`);
      return Object.assign(meta, { state }, verb === "destroy" && { destroyTime: now() });
    });
  }
  return version;
}
