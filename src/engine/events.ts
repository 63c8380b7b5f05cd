import type { ObjectAddress } from "../addresses/resource.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Invocation } from "./plan/model.ts";

export type Operation =
  "refresh" | "read" | "import" | "create" | "update" | "delete" | "forget" | "open" | "renew" | "close";

/** The attribute that tells people which real object is meant, such as its `id`. Never a sensitive one. */
export interface ObjectLabel {
  readonly key: string;
  readonly value: string;
}

interface OperationFacts {
  readonly object: ObjectAddress;
  readonly operation: Operation;
  readonly label?: ObjectLabel | undefined;
}

interface ProvisionFacts {
  readonly object: ObjectAddress;
  readonly provisioner: string;
}

export type EngineEvent =
  | { readonly type: "diagnostic"; readonly diagnostic: Diagnostic }
  | ({ readonly type: "operation-started" } & OperationFacts)
  | ({ readonly type: "operation-completed" | "operation-failed"; readonly elapsedMs: number } & OperationFacts)
  | ({ readonly type: "provision-started" | "provision-completed" | "provision-failed" } & ProvisionFacts)
  | ({ readonly type: "provision-output"; readonly line: string } & ProvisionFacts)
  | { readonly type: "action-started" | "action-completed" | "action-failed"; readonly invocation: Invocation }
  | { readonly type: "action-output"; readonly invocation: Invocation; readonly line: string };
