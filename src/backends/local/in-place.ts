// A state file is overwritten in place, never by rename: a peer that waits for the lock holds the old inode.
import type { DiskFile } from "./disk.ts";

const BLANK = 0x20;

/** Blanks after JSON do no harm, so the file is a valid state before and after each call to the system. */
export async function overwrite(file: DiskFile, oldLength: number, bytes: Uint8Array): Promise<void> {
  // Claims the room first: a full disk then leaves the old state whole.
  if (oldLength > 0 && bytes.length > oldLength) file.write(Buffer.alloc(bytes.length - oldLength, BLANK), oldLength);
  const padding = Buffer.alloc(Math.max(0, oldLength - bytes.length), BLANK);
  file.write(Buffer.concat([bytes, padding]), 0);
  file.truncate(bytes.length);
  await file.sync();
}

/** Whether `found` is what an `overwrite` of `before` by `after` may leave, if it was cut once it had begun. */
export function isPartlyOverwritten(found: Buffer, before: Buffer, after: Buffer): boolean {
  const [shortest, longest] = [Math.min(before.length, after.length), Math.max(before.length, after.length)];
  if (found.length < shortest || found.length > longest || found.equals(before)) return false;
  // After a power cut, blocks that were never written read as zeros.
  return found.every(
    (byte, i) => byte === (after[i] ?? BLANK) || byte === (before[i] ?? BLANK) || (byte === 0 && i >= before.length),
  );
}
