// Cloud Run v2: services.
import { randomUUID } from "node:crypto";
import {
  find,
  merge,
  mustBeNew,
  mustMatch,
  now,
  operationTable,
  RFC1035,
  refuse,
  relativeLink,
  under,
} from "./api.mjs";

export function subnetsUsedBy(service) {
  const [, project, , region] = service.name.split("/");
  return (service.template?.vpcAccess?.networkInterfaces ?? [])
    .filter((n) => n.subnetwork)
    .map(({ subnetwork }) =>
      subnetwork.includes("/")
        ? relativeLink(subnetwork)
        : `projects/${project}/regions/${region}/subnetworks/${subnetwork}`,
    );
}

export function runApi({ route, cloud, projectNumber }, secretVersion) {
  const { services, subnetworks } = cloud;
  const operations = operationTable();
  const path = (project, region, id) => `projects/${project}/locations/${region}/services/${id}`;
  function operate(service, effect) {
    const name = `${service.name.split("/services/")[0]}/operations/${randomUUID()}`;
    const response = { "@type": "type.googleapis.com/google.cloud.run.v2.Service", ...service };
    return operations.start(name, effect, (done) => (done ? { name, done, response } : { name }));
  }
  function deploy(name, given, previous) {
    const [, project, , region, , id] = name.split("/");
    const generation = String(Number(previous?.generation ?? 0) + 1);
    const revision = `${name}/revisions/${id}-${generation.padStart(5, "0")}`;
    const uri = `https://${id}-${projectNumber(project)}.${region}.run.app`;
    const service = merge(
      {
        ingress: "INGRESS_TRAFFIC_ALL",
        launchStage: "GA",
        template: {
          timeout: "300s",
          maxInstanceRequestConcurrency: 80,
          serviceAccount: `${projectNumber(project)}-compute@developer.gserviceaccount.com`,
        },
      },
      {
        ...given,
        name,
        generation,
        observedGeneration: generation,
        uid: previous?.uid ?? randomUUID(),
        etag: `"${randomUUID()}"`,
        createTime: previous?.createTime ?? now(),
        updateTime: now(),
        uri,
        urls: [uri],
        latestReadyRevision: revision,
        latestCreatedRevision: revision,
        terminalCondition: { type: "Ready", state: "CONDITION_SUCCEEDED" },
        traffic: given.traffic?.length
          ? given.traffic
          : [{ type: "TRAFFIC_TARGET_ALLOCATION_TYPE_LATEST", percent: 100 }],
      },
    );
    const containers = service.template.containers ?? [];
    if (!containers.length || containers.some((c) => !c.image))
      refuse(400, "invalid", "template.containers needs a container with an image");
    for (const container of containers) {
      if (!container.ports?.length) container.ports = [{ name: "http1", containerPort: 8080 }];
      container.resources ??= { limits: { cpu: "1000m", memory: "512Mi" }, cpuIdle: true };
      for (const { secret, version } of (container.env ?? []).map((e) => e.valueSource?.secretKeyRef).filter(Boolean)) {
        secretVersion(project, secret.split("/").at(-1), version ?? "latest");
      }
    }
    for (const key of subnetsUsedBy(service)) find(subnetworks, key);
    return operate(service, () => services.set(name, service));
  }
  const L = "/run/v2/projects/*/locations/*";
  route(`GET ${L}/operations/*`, (_, project, region, id) =>
    operations.wait(`projects/${project}/locations/${region}/operations/${id}`),
  );
  route(`POST ${L}/services`, ({ query, json }, project, region) => {
    const name = path(project, region, query.get("serviceId"));
    mustMatch(RFC1035, query.get("serviceId"));
    mustBeNew(services, name);
    return deploy(name, json());
  });
  route(`GET ${L}/services`, (_, project, region) => ({ services: under(services, path(project, region, "")) }));
  route(`GET ${L}/services/*`, (_, ...name) => find(services, path(...name)));
  route(`PATCH ${L}/services/*`, ({ json }, ...name) => deploy(path(...name), json(), find(services, path(...name))));
  route(`DELETE ${L}/services/*`, (_, ...name) =>
    operate(find(services, path(...name)), () => services.delete(path(...name))),
  );
}
