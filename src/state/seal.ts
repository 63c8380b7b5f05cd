import { decodeText } from "../syntax/text.ts";
import { parseState, serializeState } from "./file.ts";
import type { State } from "./model.ts";

/** Every state, history version, journal line and saved plan passes through one of these on its way to and from storage. */
export interface Seal {
  /** Must add no line break: a journal keeps one sealed group a line. */
  seal(clear: Uint8Array): Promise<Uint8Array>;
  /** Throws a DiagnosticError about `name` for a wrong key or a changed byte. */
  open(sealed: Uint8Array, name: string): Promise<Uint8Array>;
}

export const CLEAR: Seal = { seal: async (bytes) => bytes, open: async (bytes) => bytes };

export function sealState(state: State, seal: Seal): Promise<Uint8Array> {
  return seal.seal(Buffer.from(serializeState(state)));
}

export async function unsealState(bytes: Uint8Array, name: string, seal: Seal): Promise<State> {
  return parseState(decodeText(await seal.open(bytes, name), name), name);
}
