// An external key provider, or with an argument an external method, in OpenTofu's protocols.
import { createHash, randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";

const isMethod = process.argv.length > 2;
const magic = isMethod ? "OpenTofu-External-Encryption-Method" : "OpenTofu-External-Key-Provider";
console.log(JSON.stringify({ magic, version: 1 }));
const request = await json(process.stdin);

if (isMethod) {
  const key = Buffer.from(request.key, "base64");
  const payload = Buffer.from(request.payload, "base64").map((byte, index) => byte ^ key[index % key.length]);
  console.log(JSON.stringify({ payload: payload.toString("base64") }));
} else {
  const keyOf = (seed) => seed && createHash("sha256").update(seed).digest("base64");
  const seed = randomUUID();
  const keys = { encryption_key: keyOf(seed), decryption_key: keyOf(request?.external_data?.seed) };
  console.log(JSON.stringify({ keys, meta: { external_data: { seed } } }));
}
