import { once } from "node:events";
import { createServer } from "node:https";
import { expect, test } from "vitest";
import { selfSigned } from "../../../../test/backends/certificate.ts";
import { openBackend, textOf } from "../../../../test/backends/open.ts";
import { onCleanUp } from "../../../../test/rig/clean-up.mjs";

test("the server's certificate is checked unless that is turned off, and ours is shown", async () => {
  const [theirs, ours] = [await selfSigned(), await selfSigned()];
  const options = { ...theirs, ca: ours.cert, requestCert: true, rejectUnauthorized: false };
  const server = createServer(options, ({ socket }, reply) => reply.end(socket.authorized ? "known" : "unknown"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => server.close().closeAllConnections());
  const address = `https://127.0.0.1:${server.address().port}`;
  const read = async (settings, env) =>
    textOf((await openBackend("http", { address, ...settings }, env)).slot("default"));

  await expect(read({})).rejects.toThrow("self-signed");
  expect(await read({ skip_cert_verification: true })).toBe("unknown");
  expect(await read({}, { SSL_CERT_FILE: theirs.certFile })).toBe("unknown");
  const mutual = { client_ca_certificate_pem: theirs.cert, client_certificate_pem: ours.cert };
  expect(await read(mutual, { TF_HTTP_CLIENT_PRIVATE_KEY_PEM: ours.key })).toBe("known");
});
