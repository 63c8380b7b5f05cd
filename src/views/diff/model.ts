import type { Value } from "../../values/value.ts";

export type DiffAction = "no-op" | "create" | "update" | "delete";

/** How two values differ, as people are shown it. It holds no sensitive value, so any view may print all of it. */
export type Diff = DiffShape & {
  readonly action: DiffAction;
  /** This change is why the object must be replaced. */
  readonly forces: boolean;
};

export type DiffShape =
  /** Strings on one line, numbers, bools and nulls. A side that does not exist is undefined. */
  | { readonly kind: "primitive"; readonly before: Value | undefined; readonly after: Value | undefined }
  | { readonly kind: "lines"; readonly lines: readonly { readonly action: DiffAction; readonly text: string }[] }
  /** A string that holds JSON. An update whose `inner` is unchanged changed only its white space. */
  | { readonly kind: "json"; readonly inner: Diff }
  /** The two sides are too unlike to compare: `before` is deleted and `after` created. */
  | { readonly kind: "swap"; readonly before: Diff; readonly after: Diff }
  | { readonly kind: "unknown"; readonly before: Diff | undefined }
  | { readonly kind: "sensitive"; readonly becomes: "sensitive" | "plain" | undefined; readonly sameValue: boolean }
  | { readonly kind: "write-only" }
  /** `nested` ones are an attribute's nested objects, which a schema describes. */
  | { readonly kind: "list" | "set"; readonly items: readonly Diff[]; readonly nested: boolean }
  | { readonly kind: "map" | "object"; readonly entries: ReadonlyMap<string, Diff>; readonly nested: boolean }
  | { readonly kind: "block"; readonly attributes: ReadonlyMap<string, Diff>; readonly blocks: readonly NestedBlock[] };

export interface NestedBlock {
  readonly type: string;
  readonly label: string | undefined;
  readonly diff: Diff;
}
