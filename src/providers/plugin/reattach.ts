import * as z from "zod/mini";
import { fail } from "../../diagnostics/diagnostic.ts";
import { type Endpoint, parseAddress } from "./handshake.ts";

const Announcements = z.record(
  z.string(),
  z.object({
    Protocol: z.literal("grpc"),
    // Plugins from before protocol 6 leave it out, or give 0.
    ProtocolVersion: z.optional(z.literal([0, 5, 6])),
    Addr: z.object({ Network: z.string(), String: z.string() }),
  }),
);

/** The running plugins that TF_REATTACH_PROVIDERS lists, by their source addresses as written there. */
export function parseReattach(text: string): ReadonlyMap<string, Endpoint> {
  const endpoints = new Map<string, Endpoint>();
  for (const [source, { ProtocolVersion, Addr }] of Object.entries(readAnnouncements(text))) {
    const address = parseAddress(Addr.Network, Addr.String) ?? refuse(`gives no unix or tcp address for ${source}`);
    endpoints.set(source, { protocol: ProtocolVersion || 5, address });
  }
  return endpoints;
}

function readAnnouncements(text: string): z.infer<typeof Announcements> {
  try {
    return Announcements.parse(JSON.parse(text));
  } catch {
    return refuse("is not a JSON object of providers that speak protocol 5 or 6 over gRPC");
  }
}

function refuse(clause: string): never {
  return fail(
    "Invalid TF_REATTACH_PROVIDERS",
    `The variable ${clause}. Set it to what the provider printed when it was started with -debug, or unset it.`,
  );
}
