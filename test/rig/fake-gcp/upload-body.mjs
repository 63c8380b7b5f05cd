import { refuse } from "./api.mjs";

const CRC_TABLE = Array.from({ length: 256 }, (_, n) => {
  for (let bit = 0; bit < 8; bit++) n = n & 1 ? (n >>> 1) ^ 0x82f63b78 : n >>> 1;
  return n;
});

export function crc32c(data) {
  let crc = ~0;
  for (const byte of data) crc = CRC_TABLE[(crc ^ byte) & 255] ^ (crc >>> 8);
  const out = Buffer.alloc(4);
  out.writeInt32BE(~crc);
  return out.toString("base64");
}

export function splitMultipart(body, contentType) {
  const boundary =
    /boundary="?([^";]+)/.exec(contentType ?? "")?.[1] ?? refuse(400, "invalid", "No multipart boundary");
  const parts = `\r\n${body.toString("latin1")}`
    .split(`\r\n--${boundary}`)
    .slice(1, -1)
    .map((part) => {
      const end = part.indexOf("\r\n\r\n");
      return {
        type: /content-type: *(.*)/i.exec(part.slice(0, end))?.[1],
        data: Buffer.from(part.slice(end + 4), "latin1"),
      };
    });
  return parts.length === 2 ? parts : refuse(400, "invalid", "A multipart upload has exactly two parts");
}
