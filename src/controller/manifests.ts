import { groupOf } from "./kinds.ts";

export interface Installation {
  readonly name: string;
  /** The only one to serve, which the controller then runs in. Undefined for all. */
  readonly namespace: string | undefined;
  readonly image: string;
  /** Their local names. */
  readonly providers: readonly string[];
}

const HOME_NAMESPACE = "terrane-system";
const PORT = 8080;
const RBAC = "rbac.authorization.k8s.io";

/** What runs the controller in a cluster, with only the rights that it uses. */
export function manifestsOf(installation: Installation): object[] {
  const { name, namespace, providers } = installation;
  const home = namespace ?? HOME_NAMESPACE;
  const grant = (kind: "Role" | "ClusterRole", roleName: string, rules: object[]) => {
    const metadata = { name: roleName, namespace: kind === "Role" ? home : undefined };
    const subjects = [{ kind: "ServiceAccount", name, namespace: home }];
    const roleRef = { apiGroup: RBAC, kind, name: roleName };
    return [
      { apiVersion: `${RBAC}/v1`, kind, metadata, rules },
      { apiVersion: `${RBAC}/v1`, kind: `${kind}Binding`, metadata, roleRef, subjects },
    ];
  };
  const leases = { apiGroups: ["coordination.k8s.io"], resources: ["leases"] };
  return [
    ...(namespace ? [] : [{ apiVersion: "v1", kind: "Namespace", metadata: { name: home } }]),
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace: home } },
    ...grant(namespace ? "Role" : "ClusterRole", name, [
      { apiGroups: providers.map(groupOf), resources: ["*"], verbs: ["get", "list", "watch", "patch"] },
      { apiGroups: [""], resources: ["secrets"], verbs: ["get", "list", "watch", "create", "update", "delete"] },
      { apiGroups: [""], resources: ["events"], verbs: ["create"] },
    ]),
    ...grant("Role", `${name}-lease`, [
      // A create cannot be limited to a name.
      { ...leases, verbs: ["create"] },
      { ...leases, resourceNames: [name], verbs: ["get", "update"] },
    ]),
    deploymentOf(installation, home),
  ];
}

function deploymentOf({ name, namespace, image }: Installation, home: string): object {
  const labels = { "app.kubernetes.io/name": name };
  const httpGet = { path: "/healthz", port: "metrics" };
  const container = {
    name: "controller",
    image,
    args: ["controller", "run", `-name=${name}`, `-listen=:${PORT}`, ...(namespace ? [`-namespace=${namespace}`] : [])],
    env: [{ name: "XDG_CACHE_HOME", value: "/tmp/cache" }],
    ports: [{ name: "metrics", containerPort: PORT }],
    startupProbe: { httpGet, periodSeconds: 5, failureThreshold: 60 },
    livenessProbe: { httpGet, timeoutSeconds: 10, failureThreshold: 6 },
    resources: { requests: { cpu: "100m", memory: "512Mi" } },
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } },
    volumeMounts: [{ name: "tmp", mountPath: "/tmp" }],
  };
  const pod = {
    serviceAccountName: name,
    // A create that is cut off needs a person to look at it, so one under way gets time to end.
    terminationGracePeriodSeconds: 1800,
    securityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: "RuntimeDefault" } },
    containers: [container],
    volumes: [{ name: "tmp", emptyDir: {} }],
  };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace: home, labels },
    spec: { replicas: 2, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
  };
}
