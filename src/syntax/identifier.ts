const IDENTIFIER = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;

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
    IDENTIFIER.lastIndex = start;
    return IDENTIFIER.test(text) ? IDENTIFIER.lastIndex : start;
  }
  return text.length;
}
