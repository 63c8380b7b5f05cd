/** Packs bits into bytes, least significant first. */
export class BitWriter {
  private buffer = new Uint8Array(256);
  private size = 0;
  private pending = 0;
  private pendingCount = 0;

  /** At most 16 bits. */
  write(bits: number, count: number): void {
    this.pending |= bits << this.pendingCount;
    for (this.pendingCount += count; this.pendingCount >= 8; this.pendingCount -= 8) {
      if (this.size === this.buffer.length) this.grow();
      this.buffer[this.size++] = this.pending;
      this.pending >>>= 8;
    }
  }

  padToByte(): void {
    this.write(0, -this.pendingCount & 7);
  }

  bytes(): Uint8Array {
    return this.buffer.subarray(0, this.size);
  }

  private grow(): void {
    const larger = new Uint8Array(this.size * 2);
    larger.set(this.buffer);
    this.buffer = larger;
  }
}
