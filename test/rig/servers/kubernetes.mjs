// A real Kubernetes API server over etcd, with no nodes.
import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { Folder } from "../folder.mjs";
import { listening, start, until } from "../job.mjs";
import { freePort } from "../listen.mjs";

/** `kubectl(args, input)` gives the output, or throws. `env` points a client at the cluster, as its administrator. */
export async function startKubernetes() {
  const [port, etcdPort, etcdPeerPort] = await Promise.all([freePort(), freePort(), freePort()]);
  const folder = new Folder();
  const cwd = folder.dir;
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  folder.write({
    "sa.key": privateKey.export({ type: "pkcs1", format: "pem" }),
    "tokens.csv": "admin-token,admin,1,system:masters\n",
    kubeconfig: JSON.stringify({
      apiVersion: "v1",
      kind: "Config",
      "current-context": "c",
      clusters: [
        {
          name: "c",
          cluster: { server: `https://127.0.0.1:${port}`, "certificate-authority": folder.at("certs/apiserver.crt") },
        },
      ],
      users: [{ name: "c", user: { token: "admin-token" } }],
      contexts: [{ name: "c", context: { cluster: "c", user: "c", namespace: "default" } }],
    }),
  });

  const etcd = `http://127.0.0.1:${etcdPort}`;
  const urls = [
    `--listen-client-urls=${etcd}`,
    `--advertise-client-urls=${etcd}`,
    `--listen-peer-urls=http://127.0.0.1:${etcdPeerPort}`,
  ];
  await listening(start(["etcd", "--data-dir=etcd", "--unsafe-no-fsync", ...urls], { cwd }), etcdPort);
  const command = [
    "kube-apiserver",
    `--etcd-servers=${etcd}`,
    `--secure-port=${port}`,
    "--cert-dir=certs",
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    "--token-auth-file=tokens.csv",
    "--authorization-mode=RBAC",
    "--service-account-key-file=sa.key",
    "--service-account-signing-key-file=sa.key",
    "--service-account-issuer=https://kubernetes.test",
  ];
  const server = await listening(start(command, { cwd }), port);

  const connection = [`--kubeconfig=${folder.at("kubeconfig")}`, `--cache-dir=${folder.at("cache")}`];
  const kubectl = (args, input) =>
    execFileSync("kubectl", [...connection, ...args.split(" ")], { input, encoding: "utf8", stdio: "pipe" });
  const isReady = async () => (await start(["kubectl", ...connection, "get", "namespace", "default"]).done).code === 0;
  await until("the API server was ready", isReady, server);
  return { kubectl, env: { KUBECONFIG: folder.at("kubeconfig") } };
}
