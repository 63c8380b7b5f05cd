// Any local user can reach a TCP port, so there both sides prove themselves with certificates made for the one launch.
import { KeyObject, webcrypto, X509Certificate } from "node:crypto";
import type { Duplex } from "node:stream";
import { connect } from "node:tls";
// The certificate library needs this loaded first.
import "reflect-metadata";
import * as x509 from "@peculiar/x509";
import type { Endpoint } from "./handshake.ts";

export interface ClientIdentity {
  /** In PEM. */
  readonly certificate: string;
  connect(address: Endpoint["address"], serverCertificate: string): Duplex;
}

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 24 * 60 * 60 * 1000;

export async function createClientIdentity(): Promise<ClientIdentity> {
  const { cert, key } = await selfSignedCertificate();
  return {
    certificate: cert,
    connect(address, serverCertificate) {
      const ca = new X509Certificate(Buffer.from(serverCertificate, "base64")).toString();
      return connect({ ...address, cert, key, ca, servername: "localhost", ALPNProtocols: ["h2"] }).setNoDelay();
    },
  };
}

/** For "localhost", and its own authority: the other side trusts it and nothing else. */
export async function selfSignedCertificate(): Promise<{ readonly cert: string; readonly key: string }> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned(
    {
      name: "CN=localhost",
      notBefore: new Date(Date.now() - DAY_MS),
      notAfter: new Date(Date.now() + 30 * DAY_MS),
      signingAlgorithm: ALGORITHM,
      keys,
      extensions: [
        new x509.BasicConstraintsExtension(true, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature | x509.KeyUsageFlags.keyCertSign, true),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth, x509.ExtendedKeyUsage.serverAuth]),
        new x509.SubjectAlternativeNameExtension([{ type: "dns", value: "localhost" }]),
      ],
    },
    webcrypto,
  );
  const key = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString();
  return { cert: certificate.toString("pem"), key };
}
