// The client is checked against Node's own HTTP/2 server, which is strict about the protocol.
import { once } from "node:events";
import { constants, createServer } from "node:http2";
import { connect, createServer as createTcpServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Channel } from "./grpc.ts";

async function channelTo(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const channel = new Channel(connect(server.address().port, "127.0.0.1").setNoDelay());
  onTestFinished(() => {
    channel.close();
    server.close();
  });
  return channel;
}

function serving(onStream, options = {}) {
  const server = createServer(options).on("connection", (socket) => socket.setNoDelay());
  return channelTo(
    server.on("stream", (stream, headers) =>
      onStream(
        stream.on("error", () => {}),
        headers,
      ),
    ),
  );
}

async function echo(stream, _headers, trailers = { "grpc-status": 0 }) {
  const body = await buffer(stream);
  stream.respond({ ":status": 200 }, { waitForTrailers: true });
  stream.on("wantTrailers", () => stream.sendTrailers(trailers)).end(body);
}

async function call(channel, request = Buffer.from("hi"), path = "/a/b") {
  const replies = [];
  const failure = await channel.call(path, request, (message) => replies.push(message));
  return failure ?? (replies.length === 1 && replies[0].equals(request) ? "echoed" : "garbled");
}

test.each([
  ["the default settings", {}],
  ["a small window", { settings: { initialWindowSize: 1000 } }],
  ["a large window", { settings: { initialWindowSize: 2 ** 24 } }],
  ["two streams at a time", { settings: { maxConcurrentStreams: 2 } }],
  ["padded frames", { paddingStrategy: constants.PADDING_STRATEGY_ALIGNED }],
])("messages of every size travel side by side, with %s", async (_, options) => {
  const channel = await serving((stream) => echo(stream), options);
  const sizes = [0, 1, 16_379, 16_380, 65_530, 65_531, 300_000, ...Array(120).fill(9)];
  const calls = sizes.map((size, i) => call(channel, Buffer.alloc(size, `message ${i}`)));
  expect(await Promise.all(calls)).toEqual(sizes.map(() => "echoed"));
});

const ASCII = String.fromCharCode(...Array.from({ length: 95 }, (_, i) => 32 + i)).replace("%", "");

test.each([
  ["every character, in Huffman's code", `a${ASCII}${"e".repeat(200)}`, `a${ASCII}${"e".repeat(200)}`],
  ["text that Huffman's code would lengthen", "<{}>", "<{}>"],
  ["escapes", "50%25 %C3%A9", "50% é"],
  ["more than a frame holds", "long ".repeat(9000).trim(), "long ".repeat(9000).trim()],
])("a refusal's message may hold %s", async (_, sent, reason) => {
  const trailers = { "grpc-status": 13, "grpc-message": sent };
  const channel = await serving((stream, headers) => echo(stream, headers, trailers));
  // Twice, since a server that kept a table of headers would abbreviate the second.
  for (const _time of [1, 2]) expect(await call(channel)).toEqual({ kind: "refused", reason });
});

test.each([
  ["is unknown", (stream) => stream.respond({ "grpc-status": 12 }, { endStream: true }), "unimplemented"],
  ["is reset", (stream) => stream.close(constants.NGHTTP2_CANCEL), "broken"],
  ["has no status", (stream) => stream.end("not found"), "broken"],
])("a call that %s fails alone", async (_, misbehave, kind) => {
  const channel = await serving((stream, { ":path": path }) => (path === "/bad" ? misbehave(stream) : echo(stream)));
  expect(await Promise.all([call(channel, undefined, "/bad"), call(channel)])).toMatchObject([{ kind }, "echoed"]);
});

test("pings are answered, and a call under way outlasts the server's farewell", async () => {
  const channel = await serving((stream) => {
    stream.session.ping(() => {
      stream.session.close();
      echo(stream);
    });
  });
  expect(await call(channel)).toBe("echoed");
  expect(await call(channel)).toMatchObject({ kind: "broken" });
});

test("a server that speaks something else fails every call", async () => {
  const channel = await channelTo(
    createTcpServer((socket) => socket.resume().write("HTTP/1.1 400 Bad Request\r\n\r\n")),
  );
  for (const _time of [1, 2])
    expect(await call(channel)).toEqual({ kind: "broken", reason: "it does not speak HTTP/2" });
});
