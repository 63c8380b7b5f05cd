const ASCII = /^[\0-\x7f]*$/;

function byteLength(text: string): number {
  return ASCII.test(text) ? text.length : Buffer.byteLength(text);
}

/** Writes msgpack items, each in its shortest form. */
export class MsgpackWriter {
  private buffer: Buffer;
  private length = 0;

  constructor(expectedSize: number) {
    this.buffer = Buffer.allocUnsafe(expectedSize);
  }

  finish(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  nil(): void {
    this.tagged(0xc0);
  }

  bool(value: boolean): void {
    this.tagged(value ? 0xc3 : 0xc2);
  }

  /** Must fit 64 signed bits. */
  integer(n: number | bigint): void {
    if (n >= 2 ** 32 || n < -(2 ** 31)) {
      this.tagged(n < 0 ? 0xd3 : 0xcf);
      this.reserve(8);
      this.length = this.buffer.writeBigInt64BE(BigInt(n), this.length);
      return;
    }
    const small = Number(n);
    if (small >= -32 && small < 128) this.tagged(small & 0xff);
    else if (small >= 0) this.sized(small, 0xcc, 0xcd, 0xce);
    else if (small >= -128) this.tagged(0xd0, 1, small & 0xff);
    else if (small >= -32768) this.tagged(0xd1, 2, small & 0xffff);
    else this.tagged(0xd2, 4, small >>> 0);
  }

  double(x: number): void {
    this.tagged(0xcb);
    this.reserve(8);
    this.length = this.buffer.writeDoubleBE(x, this.length);
  }

  string(text: string): void {
    const size = byteLength(text);
    if (size < 32) this.tagged(0xa0 | size);
    else this.sized(size, 0xd9, 0xda, 0xdb);
    this.text(text, size);
  }

  binaryText(text: string): void {
    const size = byteLength(text);
    this.sized(size, 0xc4, 0xc5, 0xc6);
    this.text(text, size);
  }

  arrayOf(count: number): void {
    if (count < 16) this.tagged(0x90 | count);
    else this.sized(count, undefined, 0xdc, 0xdd);
  }

  mapOf(count: number): void {
    if (count < 16) this.tagged(0x80 | count);
    else this.sized(count, undefined, 0xde, 0xdf);
  }

  extension(code: number, bytes: Uint8Array): void {
    const fixed = [1, 2, 4, 8, 16].indexOf(bytes.length);
    if (fixed >= 0) this.tagged(0xd4 + fixed);
    else this.sized(bytes.length, 0xc7, 0xc8, 0xc9);
    this.tagged(code);
    this.raw(bytes);
  }

  private text(text: string, size: number): void {
    this.reserve(size);
    const { buffer, length: start } = this;
    // For short ASCII, which most text is, Buffer's call costs more than the copying.
    if (size === text.length && size < 24) for (let i = 0; i < size; i++) buffer[start + i] = text.charCodeAt(i);
    else buffer.write(text, start);
    this.length += size;
  }

  private sized(size: number, tag8: number | undefined, tag16: number, tag32: number): void {
    if (tag8 !== undefined && size < 0x100) this.tagged(tag8, 1, size);
    else if (size < 0x10000) this.tagged(tag16, 2, size);
    else this.tagged(tag32, 4, size);
  }

  private tagged(tag: number, width = 0, unsigned = 0): void {
    this.reserve(1 + width);
    this.buffer[this.length++] = tag;
    if (width === 1) this.buffer[this.length++] = unsigned;
    else if (width > 0) this.length = this.buffer.writeUIntBE(unsigned, this.length, width);
  }

  private raw(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
  }

  private reserve(size: number): void {
    if (this.length + size <= this.buffer.length) return;
    const larger = Buffer.allocUnsafe(2 * this.length + size);
    this.buffer.copy(larger, 0, 0, this.length);
    this.buffer = larger;
  }
}
