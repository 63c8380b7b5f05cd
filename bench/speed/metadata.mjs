// The google provider asks for a metadata service at Google's fixed address, unless it is told of another.
import { once } from "node:events";
import { createServer } from "node:http";

/** One on loopback that knows nothing. `env` names it. */
export async function startMetadataService() {
  const server = createServer((_, response) => response.writeHead(404, { connection: "close" }).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { env: { GCE_METADATA_HOST: `127.0.0.1:${server.address().port}` }, close: () => server.close() };
}
