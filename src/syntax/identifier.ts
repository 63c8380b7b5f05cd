export function isIdentifier(text: string): boolean {
  return text !== "" && identifierEnd(text, 0) === text.length;
}

/** The end of the name that begins at `start`, or `start` if none does. */
export function identifierEnd(text: string, start: number): number {
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if ((code >= 0x61 && code <= 0x7a) || code === 0x5f || (code >= 0x41 && code <= 0x5a)) continue;
    if (at > start && ((code >= 0x30 && code <= 0x39) || code === 0x2d)) continue;
    if (code < 0x80) return at;
    // Made only here, since Unicode's classes are slow to build and most code has no such name.
    const identifier = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;
    identifier.lastIndex = start;
    return identifier.test(text) ? identifier.lastIndex : start;
  }
  return text.length;
}
