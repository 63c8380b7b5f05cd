// A plugin announces itself with one line on stdout: 1|PROTOCOL|NETWORK|ADDRESS|grpc|CERTIFICATE.
import type { Protocol } from "./messages.ts";

export interface Endpoint {
  readonly protocol: Protocol;
  readonly address: { readonly path: string } | { readonly host: string; readonly port: number };
  /** The server's, as DER in base64. */
  readonly certificate?: string | undefined;
}

/** The cookie tells a plugin that an engine started it. It is a constant of the protocol, and no secret. */
export const HANDSHAKE_ENV = {
  TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
  PLUGIN_PROTOCOL_VERSIONS: "6,5",
  PLUGIN_MIN_PORT: "10000",
  PLUGIN_MAX_PORT: "25000",
};

const SHOWN_CHARACTERS = 200;

/** The endpoint, or a clause that says what is wrong with the line. */
export function parseHandshake(line: string): Endpoint | string {
  const [core, version, network, location = "", rpc, certificate] = line.trim().split("|");
  const address = parseAddress(network, location);
  if (core !== "1" || !address) {
    return `printed ${JSON.stringify(line.slice(0, SHOWN_CHARACTERS))} where a plugin announces its address`;
  }
  const protocol = Number(version);
  if ((protocol !== 5 && protocol !== 6) || rpc !== "grpc") {
    return `speaks protocol ${protocol}, and Terrane speaks 5 and 6 over gRPC`;
  }
  return { protocol, address, certificate: certificate || undefined };
}

export function parseAddress(network: string | undefined, location: string): Endpoint["address"] | undefined {
  if (network === "unix" && location) return { path: location };
  const match = network === "tcp" ? /^\[?(.*?)\]?:(\d{1,5})$/.exec(location) : null;
  return match && Number(match[2]) < 2 ** 16 ? { host: match[1]!, port: Number(match[2]) } : undefined;
}
