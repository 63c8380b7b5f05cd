import { fail } from "../../diagnostics/diagnostic.ts";

export interface Signer {
  readonly keyId: string;
  readonly isExpired: boolean;
}

/** Checks a detached OpenPGP signature. The key need only have been valid when it signed: old releases stay usable. */
export async function verifySignature(
  content: Uint8Array,
  binarySignature: Uint8Array,
  armoredKeys: readonly string[],
): Promise<Signer> {
  const openpgp = await import("openpgp");
  // Publishers' keys are as old and as various as GnuPG's defaults have been, and the peers take them all.
  const config = {
    rejectPublicKeyAlgorithms: new Set<never>(),
    rejectMessageHashAlgorithms: new Set([openpgp.enums.hash.md5]),
    minRSABits: 1024,
  };
  try {
    const keyRings = await Promise.allSettled(armoredKeys.map((armored) => openpgp.readKeys({ armoredKeys: armored })));
    const verificationKeys = keyRings.flatMap((ring) => (ring.status === "fulfilled" ? ring.value : []));
    const message = await openpgp.createMessage({ binary: content });
    const signature = await openpgp.readSignature({ binarySignature });
    const { signatures } = await openpgp.verify({ message, signature, verificationKeys, config, format: "binary" });
    const keyID = await Promise.any(signatures.map(async (made) => (await made.verified) && made.keyID));
    const key = verificationKeys.find((candidate) => candidate.getKeys(keyID).length > 0)!;
    const expiry = await key.getExpirationTime();
    return { keyId: key.getKeyID().toHex().toUpperCase(), isExpired: expiry instanceof Date && expiry < new Date() };
  } catch (caught) {
    const { message } = caught instanceof AggregateError ? (caught.errors[0] ?? caught) : caught;
    return fail(
      "Invalid signature",
      `The release's checksums are not signed by a key that the registry lists (${message}). Tell its publisher.`,
    );
  }
}
