import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onCleanUp } from "./clean-up.mjs";

/** Serves HTTP on loopback. `answer({ method, path, query, headers, body })` gives { status, headers, body }. */
export async function listen(answer) {
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (body === undefined) return; // The client died in mid-upload, which changes nothing.
    const { method, headers, url: target } = request;
    const { pathname: path, searchParams: query } = new URL(url + target);
    const reply = await answer({ method, target, path, query, headers, body });
    const content = reply.body ?? "";
    response.sendDate = false; // Replies end up in recorded states.
    response.writeHead(reply.status, { "content-length": Buffer.byteLength(content), ...reply.headers }).end(content);
  });
  server.keepAliveTimeout = 0; // Never close an idle connection under a client that is about to reuse it.
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const url = `http://127.0.0.1:${port}`;
  return { url, port, server, close: onCleanUp(() => server.close().closeAllConnections()) };
}

/** For a program that must be told its port. */
export async function freePort() {
  const { port, close } = await listen(() => ({ status: 503 }));
  close();
  return port;
}
