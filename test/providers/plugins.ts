// The real plugins, from the mirror that `npm run test:interop` installs.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pluginFactory } from "../../src/providers/plugin/factory.ts";

export function installedPlugin(name) {
  if (!process.env.PEERS) throw new Error("Run this with `npm run test:interop`, which installs the real plugins.");
  const only = (dir) => join(dir, readdirSync(dir)[0]);
  const releases = join(process.env.PEERS, "plugins/registry.terraform.io/hashicorp", name);
  return { version: readdirSync(releases)[0], executable: only(only(only(releases))) };
}

export function realFactory(name, options = {}) {
  const { executable } = installedPlugin(name);
  return pluginFactory({ name: `hashicorp/${name}`, executable, dir: ".", env: process.env, ...options });
}
