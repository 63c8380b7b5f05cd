// Logging in with a certificate, which ssh2 lacks. This reaches into the library, so its version is pinned.
import type { Client } from "ssh2";
// @ts-expect-error: the library declares no types for its inner parts.
import protocolUtils from "ssh2/lib/protocol/utils.js";
import type { Certificate, Key } from "./keys.ts";
import { strings } from "./wire.ts";

interface Protocol {
  authPK?(user: string): void;
  readonly _kex: { readonly sessionID: Buffer };
  readonly _authsQueue: string[];
  readonly _packetRW: { write: { allocStart: number; alloc(size: number): Buffer; finalize(packet: Buffer): Buffer } };
}

const USERAUTH_REQUEST = 50;
const IS_SIGNED = 1;

/** Makes the client's next attempt with a key present the certificate instead, as RFC 4252, section 7, lays it out. */
export function presentCertificateNext(client: Client, key: Key, certificate: Certificate): void {
  const protocol = (client as unknown as { _protocol: Protocol })._protocol;
  protocol.authPK = (user) => {
    delete protocol.authPK;
    const isRsa = key.type === "ssh-rsa";
    const request = Buffer.concat([
      Buffer.of(USERAUTH_REQUEST),
      strings(user, "ssh-connection", "publickey"),
      Buffer.of(IS_SIGNED),
      strings(certificate.type.replace("ssh-rsa", "rsa-sha2-256"), certificate.bytes),
    ]);
    const signed = key.sign(Buffer.concat([strings(protocol._kex.sessionID), request]), isRsa ? "sha256" : undefined);
    const signature = strings(isRsa ? "rsa-sha2-256" : key.type, protocolUtils.convertSignature(signed, key.type));
    const payload = Buffer.concat([request, strings(signature)]);

    const writer = protocol._packetRW.write;
    const packet = writer.alloc(payload.length);
    packet.set(payload, writer.allocStart);
    protocol._authsQueue.push("publickey");
    protocolUtils.sendPacket(protocol, writer.finalize(packet));
  };
}
