/** What a letter after a backslash stands for, in double quotes. */
export const ESCAPES: ReadonlyMap<string, string> = new Map(
  [...'0abtnvfre"\\N_LP'].map((letter, index) => [letter, '\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029'[index]!]),
);
