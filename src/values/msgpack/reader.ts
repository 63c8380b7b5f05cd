import { ConversionError } from "../conversion-error.ts";

/** Reads msgpack items. Each method gives undefined, and reads nothing, if the next item is of another kind. */
export class MsgpackReader {
  private readonly buffer: Buffer;
  private at = 0;

  constructor(bytes: Uint8Array) {
    this.buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  nil(): boolean {
    return this.inTag(0xc0, 0xc0) !== undefined;
  }

  bool(): boolean | undefined {
    const bit = this.inTag(0xc2, 0xc3);
    return bit === undefined ? undefined : bit === 1;
  }

  integer(): number | bigint | undefined {
    const small = this.inTag(0x00, 0x7f) ?? this.afterTag(0xcc, 0xce, 1);
    if (small !== undefined) return small;
    const negative = this.inTag(0xe0, 0xff);
    if (negative !== undefined) return negative - 32;
    const signed = this.inTag(0xd0, 0xd2);
    if (signed !== undefined) return this.buffer.readIntBE(this.take(1 << signed), 1 << signed);
    if (this.inTag(0xcf, 0xcf) === 0) return this.buffer.readBigUInt64BE(this.take(8));
    return this.inTag(0xd3, 0xd3) === 0 ? this.buffer.readBigInt64BE(this.take(8)) : undefined;
  }

  double(): number | undefined {
    if (this.inTag(0xca, 0xca) === 0) return this.buffer.readFloatBE(this.take(4));
    return this.inTag(0xcb, 0xcb) === 0 ? this.buffer.readDoubleBE(this.take(8)) : undefined;
  }

  /** Binary items are read as text too. */
  string(): string | undefined {
    const size = this.inTag(0xa0, 0xbf) ?? this.afterTag(0xd9, 0xdb, 1) ?? this.afterTag(0xc4, 0xc6, 1);
    return size === undefined ? undefined : this.buffer.toString("utf8", this.take(size), this.at);
  }

  arrayLength(): number | undefined {
    return this.inTag(0x90, 0x9f) ?? this.afterTag(0xdc, 0xdd, 2);
  }

  mapSize(): number | undefined {
    return this.inTag(0x80, 0x8f) ?? this.afterTag(0xde, 0xdf, 2);
  }

  extension(): { readonly code: number; readonly bytes: Uint8Array } | undefined {
    const fixed = this.inTag(0xd4, 0xd8);
    const size = fixed === undefined ? this.afterTag(0xc7, 0xc9, 1) : 1 << fixed;
    if (size === undefined) return undefined;
    return { code: this.buffer[this.take(1)]!, bytes: this.buffer.subarray(this.take(size), this.at) };
  }

  /** Passes over one item of any kind. */
  skip(): void {
    for (let pending = 1; pending > 0; pending--) {
      if (
        this.nil() ||
        (this.bool() ?? this.integer() ?? this.double() ?? this.string() ?? this.extension()) !== undefined
      )
        continue;
      pending += this.arrayLength() ?? 2 * (this.mapSize() ?? malformed());
    }
  }

  /** A number that the tag itself holds. */
  private inTag(first: number, last: number): number | undefined {
    const tag = this.buffer[this.at] ?? malformed();
    if (tag < first || tag > last) return undefined;
    this.at++;
    return tag - first;
  }

  /** An unsigned number after the tag, whose width doubles with each tag from the first. */
  private afterTag(first: number, last: number, firstWidth: number): number | undefined {
    const doublings = this.inTag(first, last);
    if (doublings === undefined) return undefined;
    const width = firstWidth << doublings;
    return this.buffer.readUIntBE(this.take(width), width);
  }

  /** Moves past `size` bytes, and gives their offset. */
  private take(size: number): number {
    if (this.at + size > this.buffer.length) malformed();
    this.at += size;
    return this.at - size;
  }
}

export function malformed(): never {
  throw new ConversionError("the msgpack data is cut short or malformed");
}
