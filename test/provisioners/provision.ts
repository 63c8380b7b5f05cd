import { runProvisioner } from "../../src/provisioners/run.ts";
import { impliedValue } from "../../src/values/json-codec.ts";
import { parseJson } from "../../src/values/json.ts";

const valueOf = (plain) => impliedValue(parseJson(JSON.stringify(plain)));

/** Runs a provisioner on plain arguments, and gives the lines that it reported. */
export async function provision(type, config, { connection, dir = ".", env, signal, output } = {}) {
  const lines = [];
  await runProvisioner({
    type,
    config: valueOf(config),
    connection: connection && valueOf(connection),
    dir,
    env: { PATH: process.env.PATH, ...env },
    signal: signal ?? new AbortController().signal,
    output(line) {
      lines.push(line);
      output?.(line);
    },
  });
  return lines;
}
