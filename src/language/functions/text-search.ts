/** How often `part` occurs without overlapping. The empty string occurs around every code point. */
export function countOccurrences(text: string, part: string): number {
  let count = 0;
  if (part === "") {
    for (let at = 0; at <= text.length; at += widthAt(text, at)) count++;
  } else {
    for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) count++;
  }
  return count;
}

/** The UTF-16 units of the code point at an offset. */
export function widthAt(text: string, at: number): number {
  return (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1;
}
