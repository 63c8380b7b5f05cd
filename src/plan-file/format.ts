// A saved plan: the line "terrane plan 2", then gzipped JSON of a `PlanDocument`. docs/formats.md describes it.
// These types are the format. They repeat the engine's on purpose, so that no change there alters it unnoticed.
import { gunzipSync, gzipSync } from "node:zlib";
import { fail } from "../diagnostics/diagnostic.ts";

// Version 2 only adds to version 1, but a release that reads 1 would pass over what says to keep an object.
const VERSION = 2;
const FIRST_LINE = /^terrane plan (\d+)\n/;

type Key = string | number | undefined;
type ModuleRecord = readonly { readonly name: string; readonly key: Key }[];

export interface AddressRecord {
  readonly module: ModuleRecord;
  readonly mode: "managed" | "data" | "ephemeral";
  readonly type: string;
  readonly name: string;
  readonly key: Key;
  readonly deposed?: string | undefined;
}

/** `data` is the plugin protocol's msgpack, in base64. `type` indexes the document's types; without it, `data` names its own. */
export interface ValueRecord {
  readonly data: string;
  readonly type?: number | undefined;
  /** The paths of each mark, as JSON text in the state's form. */
  readonly sensitive?: string | undefined;
  readonly remote?: string | undefined;
}

export interface ChangeRecord {
  readonly address: AddressRecord;
  readonly previousAddress?: AddressRecord | undefined;
  readonly provider: string;
  readonly action: string;
  readonly reason?: string | undefined;
  readonly before: ValueRecord;
  /** Left out where it is the same as `before`. */
  readonly after?: ValueRecord | undefined;
  readonly beforeIdentity?: ValueRecord | undefined;
  readonly afterIdentity?: ValueRecord | undefined;
  readonly replacePaths?: string | undefined;
  readonly importId?: string | undefined;
  readonly importIdentity?: ValueRecord | undefined;
  readonly generatedConfig?: string | undefined;
  readonly private?: string | undefined;
}

export interface InvocationRecord {
  readonly address: Omit<AddressRecord, "mode">;
  readonly provider: string;
  readonly config: ValueRecord;
  readonly trigger:
    | { readonly resource: AddressRecord; readonly event: string; readonly block: number; readonly index: number }
    | undefined;
  readonly caller?: AddressRecord | undefined;
}

export interface WarningRecord {
  readonly summary: string;
  readonly detail: string;
  readonly address?: string | undefined;
  /** Offsets into one of the origin's files. A range in any other, such as a file of variables, is left out. */
  readonly range?: { readonly file: string; readonly start: number; readonly end: number } | undefined;
}

export interface DeferredRecord {
  readonly blocks: readonly {
    readonly module: string;
    readonly mode: AddressRecord["mode"];
    readonly type: string;
    readonly name: string;
    /** Null stands for the only instance. Left out where they are not known. */
    readonly keys: readonly (string | number | null)[] | undefined;
    readonly provider: string;
    readonly work: "plan" | "delete";
    readonly reason: string;
    readonly waitsFor: readonly string[];
    readonly providerError?: string | undefined;
    readonly objects: number;
    readonly movedFrom?: string | undefined;
  }[];
  readonly others: readonly {
    readonly address: string;
    readonly reason: string;
    readonly waitsFor: readonly string[];
  }[];
  readonly outputs: readonly string[];
  readonly replace: readonly string[];
}

/** What a plan was made in, and may be applied only in. */
export interface OriginRecord {
  /** These two only tell people where the plan was made. */
  readonly folder?: string | undefined;
  readonly location?: string | undefined;
  readonly backend: { readonly type: string; readonly config: string; readonly workspace: string };
  readonly providers: Readonly<
    Record<string, { readonly version: string; readonly hashes: readonly string[] | string }>
  >;
  readonly files: readonly { readonly name: string; readonly text: string }[];
  /** The folder of each module, by the names of the calls that lead to it, with dots between. */
  readonly modules: readonly (readonly [string, string])[];
  /** The installed version of each module that has one, by the same names. */
  readonly moduleVersions?: readonly (readonly [string, string])[];
  /** The SHA-256 of each `TF_VAR_` that was set, by the variable's name. */
  readonly environment: readonly (readonly [string, string])[];
  /** What gave each variable its value: an option, a `TF_VAR_`, or a file and its line. */
  readonly givers?: readonly (readonly [string, { readonly giver: string; readonly line?: number | undefined }])[];
}

interface PlaceRecord {
  readonly file: string;
  readonly line: number;
}

export interface PolicyRecord {
  /** The policy files, each with the texts that the environment gave for its inputs. */
  readonly sources: readonly {
    readonly name: string;
    readonly text: string;
    readonly inputs: readonly (readonly [string, string])[];
  }[];
  /** Only for people: an apply judges the plan again. */
  readonly results: readonly {
    readonly policy: string;
    readonly index: number | undefined;
    readonly level: "mandatory" | "advisory";
    readonly status: "failed" | "pending" | "info";
    readonly address: string | undefined;
    readonly operation: string | undefined;
    readonly place: PlaceRecord | undefined;
    readonly conditionPlace: PlaceRecord | undefined;
    readonly message: string;
    readonly values: readonly { readonly traversal: string; readonly statement: string }[];
  }[];
}

export interface PlanDocument {
  readonly origin: OriginRecord;
  readonly mode: string;
  readonly time: string;
  readonly errored: boolean;
  readonly applyable: boolean;
  readonly refresh?: boolean;
  readonly unread?: number | undefined;
  readonly warnings?: readonly WarningRecord[];
  /** Other states' sensitive outputs, as texts to hide. Without it, any output of another state may be one. */
  readonly secrets?: readonly string[];
  /** More texts to hide. Without it, they are looked for in the prior state. */
  readonly echoes?: readonly string[];
  readonly targets: readonly string[];
  readonly excludes: readonly string[];
  /** Each as JSON text. */
  readonly types: readonly string[];
  readonly variables: readonly (readonly [string, ValueRecord])[];
  readonly changes: readonly ChangeRecord[];
  readonly drift: readonly ChangeRecord[];
  readonly outputs: readonly {
    readonly name: string;
    readonly action: string;
    readonly before: ValueRecord;
    readonly after: ValueRecord;
  }[];
  readonly knownOutputs?: readonly (readonly [string, ValueRecord])[];
  readonly invocations: readonly InvocationRecord[];
  /** JSON text, as a state's `check_results`. */
  readonly checks: string;
  readonly relevantAttributes: readonly { readonly resource: AddressRecord; readonly path: string }[];
  /** A state file, with the lineage and serial that the plan was made from. */
  readonly priorState: string;
  readonly steps: readonly {
    readonly id?: string;
    readonly changes?: readonly number[];
    readonly after: readonly number[];
  }[];
  readonly policy?: PolicyRecord | undefined;
  readonly firstCauses?: readonly (readonly [string, string])[] | undefined;
  readonly deferred?: DeferredRecord | undefined;
  /** By declaration, the addresses of the instances that the apply passes over. */
  readonly skipped?: readonly (readonly [string, readonly string[]])[] | undefined;
}

export function packDocument(document: PlanDocument): Buffer {
  return Buffer.concat([Buffer.from(`terrane plan ${VERSION}\n`), gzipSync(JSON.stringify(document), { level: 1 })]);
}

function headOf(bytes: Uint8Array): string {
  return Buffer.from(bytes.subarray(0, 32)).toString("latin1");
}

export function isPlan(bytes: Uint8Array): boolean {
  return FIRST_LINE.test(headOf(bytes));
}

/** Undefined if the bytes are not a plan of ours. */
export function unpackDocument(bytes: Uint8Array, name: string): PlanDocument | undefined {
  const head = headOf(bytes);
  if (head.startsWith("PK\u0003\u0004")) {
    fail(
      "A plan from another tool",
      `${name} was saved by Terraform or OpenTofu, and only that tool can read it. Make it again with "terrane plan -out".`,
    );
  }
  const [line, version] = FIRST_LINE.exec(head) ?? [];
  if (line === undefined) return undefined;
  if (Number(version) > VERSION)
    fail(
      "A plan from a later Terrane",
      `${name} has format ${version}, and this release reads up to ${VERSION}. Upgrade, or plan again.`,
    );
  try {
    // gzip's checksum vouches for the content.
    return JSON.parse(gunzipSync(bytes.subarray(line.length)).toString()) as PlanDocument;
  } catch (caught) {
    return fail("The saved plan is damaged", `${name} cannot be read: ${(caught as Error).message}. Plan again.`);
  }
}
