import { positionOf } from "../../../diagnostics/position.ts";
import { refuse } from "../refusal.ts";

const FORBIDDEN = /[^\t\n -~\xa0-\ufffd\u{10000}-\u{10ffff}]/u;
const SEPARATORS = " \t\n\u2028\u2029";

/** A place in YAML text, whose CRLF, CR and NEL have become LF. */
export class Cursor {
  readonly text: string;
  at = 0;
  lineStart = 0;

  constructor(source: string) {
    this.text = source.replace(/^\ufeff{1,2}/, "").replace(/\r\n?|\x85/g, "\n");
    const forbidden = this.text.search(FORBIDDEN);
    if (forbidden >= 0) this.reject("there is a control character. Write it as an escape in double quotes", forbidden);
  }

  get column(): number {
    return this.at - this.lineStart;
  }

  /** Empty at the end. */
  peek(ahead = 0): string {
    return this.text.charAt(this.at + ahead);
  }

  /** Moves past what a sticky pattern, which must not match a line break, finds here. */
  take(pattern: RegExp): string {
    const start = (pattern.lastIndex = this.at);
    if (pattern.test(this.text)) this.at = pattern.lastIndex;
    return this.text.slice(start, this.at);
  }

  /** Moves past a line break and gives it, if one is here. */
  takeBreak(): string {
    const character = this.peek();
    if (character !== "\n" && character !== "\u2028" && character !== "\u2029") return "";
    this.lineStart = ++this.at;
    return character;
  }

  /** White space, a line break or the end. */
  separatorAt(ahead: number): boolean {
    return SEPARATORS.includes(this.peek(ahead));
  }

  atDocumentMarker(): boolean {
    if (this.column !== 0) return false;
    return (this.text.startsWith("---", this.at) || this.text.startsWith("...", this.at)) && this.separatorAt(3);
  }

  /** `problem` quotes none of the text, which may be sensitive. */
  reject(problem: string, at = this.at): never {
    const { line, column } = positionOf({ name: "", text: this.text }, at);
    refuse("text", `cannot be read as YAML: at line ${line}, column ${column}, ${problem}`);
  }
}
