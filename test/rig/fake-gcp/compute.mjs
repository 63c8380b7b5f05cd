// Compute Engine: networks and subnetworks.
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
import { subnetsUsedBy } from "./run.mjs";

const COMPUTE = "https://www.googleapis.com/compute/v1/";

export function computeApi({ route, cloud, projectNumber, projectId }) {
  const { networks, subnetworks, services } = cloud;
  const operations = operationTable();
  const creating = new Map();
  let lastId = 4_000_000_000;
  function operate(key, operationType, effect) {
    const scope = key.replace(/\/[^/]+\/[^/]+$/, "");
    const name = `operation-${randomUUID()}`;
    const path = `${scope}/operations/${name}`;
    return operations.start(path, effect, (done) => ({
      kind: "compute#operation",
      name,
      operationType,
      targetLink: COMPUTE + key,
      selfLink: COMPUTE + path,
      status: done ? "DONE" : "RUNNING",
      progress: done ? 100 : 0,
      region: scope.includes("/regions/") ? COMPUTE + scope : undefined,
    }));
  }
  function insert(map, key, resource) {
    mustMatch(RFC1035, resource.name);
    mustBeNew(map, key);
    mustBeNew(creating, key);
    creating.set(key, resource);
    Object.assign(resource, { id: String(++lastId), creationTimestamp: now(), selfLink: COMPUTE + key });
    return operate(key, "insert", () => {
      creating.delete(key);
      map.set(key, resource);
    });
  }
  function span(cidr) {
    const match =
      /^(\d+)\.(\d+)\.(\d+)\.(\d+)\/(\d+)$/.exec(cidr ?? "") ?? refuse(400, "invalid", `Invalid IP range '${cidr}'`);
    const first = match.slice(1, 5).reduce((sum, octet) => sum * 256 + Number(octet), 0);
    return [first, first + 2 ** (32 - match[5])];
  }
  const subnetsOf = (key) => [...subnetworks.values(), ...creating.values()].filter((s) => s.network === COMPUTE + key);
  const inUse = (key, user) =>
    user && refuse(400, "resourceInUseByAnotherResource", `The resource '${key}' is in use by '${user}'`);
  const P = "/compute/v1/projects/*";
  const net = (project, name) => `projects/${project}/global/networks/${name}`;
  const subnet = (project, region, name) => `projects/${project}/regions/${region}/subnetworks/${name}`;

  route(`GET ${P}`, (_, project) => ({
    kind: "compute#project",
    name: projectId(project),
    id: projectNumber(project),
  }));
  route(`GET ${P}/global/operations/*`, (_, project, name) =>
    operations.wait(`projects/${project}/global/operations/${name}`),
  );
  route(`GET ${P}/regions/*/operations/*`, (_, project, region, name) =>
    operations.wait(`projects/${project}/regions/${region}/operations/${name}`),
  );

  route(`POST ${P}/global/networks`, ({ json }, project) =>
    insert(
      networks,
      net(project, json().name),
      merge(
        {
          kind: "compute#network",
          routingConfig: { routingMode: "REGIONAL", bgpBestPathSelectionMode: "LEGACY" },
          networkFirewallPolicyEnforcementOrder: "AFTER_CLASSIC_FIREWALL",
        },
        json(),
      ),
    ),
  );
  route(`GET ${P}/global/networks`, (_, project) => ({ items: under(networks, `projects/${project}/`) }));
  route(`GET ${P}/global/networks/*`, (_, project, name) => find(networks, net(project, name)));
  route(`PATCH ${P}/global/networks/*`, ({ json }, project, name) => {
    const network = find(networks, net(project, name));
    const patch = json();
    return operate(net(project, name), "patch", () => merge(network, patch));
  });
  route(`DELETE ${P}/global/networks/*`, (_, project, name) => {
    const key = net(project, name);
    find(networks, key);
    inUse(key, subnetsOf(key)[0]?.selfLink);
    return operate(key, "delete", () => networks.delete(key));
  });

  route(`POST ${P}/regions/*/subnetworks`, ({ json }, project, region) => {
    const given = json();
    const key = subnet(project, region, given.name);
    const network = relativeLink(given.network);
    find(networks, network);
    mustBeNew(subnetworks, key);
    const [first, end] = span(given.ipCidrRange);
    const clash = subnetsOf(network).find((s) => first < span(s.ipCidrRange)[1] && span(s.ipCidrRange)[0] < end);
    if (clash) refuse(400, "invalid", `The range ${given.ipCidrRange} overlaps subnetwork '${clash.name}'`);
    return insert(
      subnetworks,
      key,
      merge(
        {
          kind: "compute#subnetwork",
          privateIpGoogleAccess: false,
          privateIpv6GoogleAccess: "DISABLE_GOOGLE_ACCESS",
          purpose: "PRIVATE",
          stackType: "IPV4_ONLY",
          fingerprint: "AAAAAAAAAAA=",
          gatewayAddress: [24, 16, 8, 0].map((shift) => ((first + 1) >>> shift) & 255).join("."),
        },
        { ...given, network: COMPUTE + network, region: `${COMPUTE}projects/${project}/regions/${region}` },
      ),
    );
  });
  route(`GET ${P}/regions/*/subnetworks`, (_, project, region) => ({
    items: under(subnetworks, subnet(project, region, "")),
  }));
  route(`GET ${P}/regions/*/subnetworks/*`, (_, ...path) => find(subnetworks, subnet(...path)));
  const patchSubnet = ({ json }, ...path) => {
    const subnetwork = find(subnetworks, subnet(...path));
    const patch = json();
    return operate(subnet(...path), "patch", () => merge(subnetwork, patch));
  };
  route(`PATCH ${P}/regions/*/subnetworks/*`, patchSubnet);
  route(`POST ${P}/regions/*/subnetworks/*/setPrivateIpGoogleAccess`, patchSubnet);
  route(`POST ${P}/regions/*/subnetworks/*/expandIpCidrRange`, patchSubnet);
  route(`DELETE ${P}/regions/*/subnetworks/*`, (_, ...path) => {
    const key = subnet(...path);
    find(subnetworks, key);
    inUse(key, [...services.values()].find((service) => subnetsUsedBy(service).includes(key))?.name);
    return operate(key, "delete", () => subnetworks.delete(key));
  });
}
