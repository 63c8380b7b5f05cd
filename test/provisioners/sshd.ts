// OpenSSH on loopback, with keys that are made for the test.
import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { userInfo } from "node:os";
import { Folder } from "../rig/folder.mjs";
import { listening, plainEnv, run, start, until } from "../rig/job.mjs";
import { freePort } from "../rig/listen.mjs";

export class Keys extends Folder {
  names = [];

  /** A name that ends in "rsa" or "ecdsa" gives that type of key, and any other Ed25519. */
  static async make(names) {
    const keys = new Keys();
    await Promise.all(names.map((name) => keys.add(name)));
    return keys;
  }

  add(name) {
    this.names.push(name);
    const type = /(rsa|ecdsa)$/.exec(name)?.[0] ?? "ed25519";
    return run([
      "ssh-keygen",
      "-q",
      "-N",
      "",
      "-t",
      type,
      ...(type === "rsa" ? ["-b", "2048"] : []),
      "-f",
      this.at(name),
    ]);
  }

  private(name) {
    return this.read(name);
  }

  public(name) {
    return this.read(`${name}.pub`);
  }

  authorize(...publicKeys) {
    appendFileSync(this.at("authorized_keys"), `${publicKeys.join("\n")}\n`);
  }

  /** Makes a key, and gives the certificate that the key named "authority" signs for it. */
  async certified(name) {
    await this.add(name);
    await run(["ssh-keygen", "-s", this.at("authority"), "-I", name, "-n", userInfo().username, this.at(name)]);
    return this.public(`${name}-cert`);
  }
}

/** Gives its port. `keys` holds "host", "host-rsa" and "authority". */
export async function startSshd(keys, wantedPort) {
  const port = wantedPort ?? (await freePort());
  // Started by root, it insists on this folder, which only its service makes.
  if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true });
  const options = [
    `ListenAddress=127.0.0.1:${port}`,
    `HostKey=${keys.at("host")}`,
    `HostKey=${keys.at("host-rsa")}`,
    `AuthorizedKeysFile=${keys.at("authorized_keys")}`,
    `TrustedUserCAKeys=${keys.at("authority.pub")}`,
    // So that no start-up file of the user's is run.
    `SetEnv=HOME=${new Folder().dir}`,
    "PasswordAuthentication=no",
    "KbdInteractiveAuthentication=no",
    "StrictModes=no",
    "PidFile=none",
  ];
  await listening(
    start(["/usr/sbin/sshd", "-D", "-e", "-f", "/dev/null", ...options.map((each) => `-o${each}`)]),
    port,
  );
  return port;
}

/** Gives its socket. */
export async function startAgent(keyFiles) {
  const socket = new Folder().at("agent");
  await until("the agent", () => existsSync(socket), start(["ssh-agent", "-D", "-a", socket]));
  await run(["ssh-add", ...keyFiles], { env: { ...plainEnv(), SSH_AUTH_SOCK: socket } });
  return socket;
}
