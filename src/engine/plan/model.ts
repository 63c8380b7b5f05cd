import type { ProviderConfigAddress } from "../../addresses/provider.ts";
import {
  type ActionAddress,
  formatDeclaration,
  groupByResource,
  type InstanceAddress,
  type InstanceKey,
  type ObjectAddress,
  type ResourceAddress,
  type ResourceName,
} from "../../addresses/resource.ts";
import type { Target } from "../../addresses/target.ts";
import type { ActionEvent } from "../../config/model.ts";
import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { ResourceSchema } from "../../providers/provider.ts";
import type { CheckResult, State } from "../../state/model.ts";
import type { Path, Value } from "../../values/value.ts";
import type { WaitCause } from "../evaluate/waiting.ts";
import type { PlanPolicy } from "./policy.ts";

export type PlanMode = "normal" | "destroy" | "refresh-only";

/** What an apply will do, and in what order. */
export interface Plan {
  readonly mode: PlanMode;
  /** In RFC 3339. */
  readonly time: string;
  /** Planning failed, so the changes are only those found until then. */
  readonly errored: boolean;
  /** False if the state was trusted, and the real objects were not read. */
  readonly refresh: boolean;
  /** Only with a minimal refresh: how many objects were not read, since by the state they need no change. */
  readonly unread?: number | undefined;
  /** Those of the whole command. The project adds them, since some come before the engine starts. */
  readonly warnings: readonly Diagnostic[];
  /** Texts that are secret though no mark says so: the sensitive outputs of other states. */
  readonly secrets: readonly string[];
  /** The secrets that are repeated without a mark by objects which `changes` does not show, such as data sources. */
  readonly echoes: readonly string[];
  /** The folders of the modules that are the user's to edit, by the names of the calls that lead to them, with dots between. */
  readonly localModules?: ReadonlyMap<string, string>;
  /** The root module's, as they were given. Ephemeral ones are left out. */
  readonly variables: ReadonlyMap<string, Value>;
  readonly targets: readonly Target[];
  readonly excludes: readonly Target[];
  /** In the order of `compareObjects`, those with nothing to do included. */
  readonly changes: readonly ResourceChange[];
  /** What the refresh found changed or gone; in a refresh-only plan, what moved too. */
  readonly drift: readonly ResourceChange[];
  /** The root module's, by name. */
  readonly outputs: readonly OutputChange[];
  /** Every module's outputs that are known already, by address. As with the peers, the apply keeps them as planned. */
  readonly knownOutputs: ReadonlyMap<string, Value>;
  readonly invocations: readonly Invocation[];
  readonly checks: readonly CheckResult[];
  /** The attributes that the changes were computed from. Drift elsewhere is not shown to people. */
  readonly relevantAttributes: readonly { readonly resource: InstanceAddress | ResourceAddress; readonly path: Path }[];
  /** The state after moves, imports and the refresh: what the apply starts from. */
  readonly priorState: State;
  /** Whether applying would change anything. */
  readonly applyable: boolean;
  readonly steps: readonly PlanStep[];
  /** Undefined if no policy has judged it. The run adds it. */
  readonly policy?: PlanPolicy | undefined;
  /** For some of the objects that are destroyed or replaced: the change in another block that this goes back to. */
  readonly firstCauses?: ReadonlyMap<string, string> | undefined;
  /** What is put off to a later round, if anything is. */
  readonly deferred?: Deferred | undefined;
  /** By declaration: the instances of its module, and its own instances, that wait. The apply passes over them. */
  readonly skipped?: ReadonlyMap<string, ReadonlySet<string>> | undefined;
}

export interface Deferred {
  readonly blocks: readonly DeferredBlock[];
  /** What waits with no resource to stand for it: a call of a module that has none, or an import into no block. */
  readonly others: readonly DeferredOther[];
  /** The root outputs that keep their stored values meanwhile. */
  readonly outputs: readonly string[];
  /** The instances that this plan would have replaced, by request or by a trigger. The next plan must be asked to. */
  readonly replace: readonly string[];
}

export interface DeferredOther extends WaitCause {
  /** As in `module.checks[*]`, or `import.aws_vpc.main`. */
  readonly address: string;
}

/** The waiting instances of one resource in one instance of its module. */
export interface DeferredBlock extends ResourceName, WaitCause {
  /** Formatted, with `[*]` for keys that are not known. */
  readonly module: string;
  /** Undefined if they are not known. */
  readonly keys: readonly InstanceKey[] | undefined;
  readonly provider: string;
  /** "delete" is for objects that no instance claims, or that have been replaced. */
  readonly work: "plan" | "delete";
  /** How many objects it has now. */
  readonly objects: number;
  /** Where a `moved` block brings them from. */
  readonly movedFrom?: string | undefined;
}

export type ChangeAction =
  | "no-op"
  | "create"
  | "read"
  | "update"
  | "delete"
  | "delete-then-create"
  | "create-then-delete"
  | "forget"
  | "forget-then-create";

/** The changes that leave an object, by declaration. */
export function plannedBlocks(changes: Iterable<ResourceChange>): Map<string, ResourceChange[]> {
  const kept = [...changes].filter(({ action }) => action !== "delete" && action !== "forget");
  return groupByResource(kept, formatDeclaration);
}

export function isReplacement(action: ChangeAction): boolean {
  return action.includes("-then-");
}

/** Spelled as `action_reason` in the peers' JSON. */
export type ChangeReason =
  | "replace_because_tainted"
  | "replace_because_cannot_update"
  | "replace_by_request"
  | "replace_by_triggers"
  | "delete_because_no_resource_config"
  | "delete_because_wrong_repetition"
  | "delete_because_count_index"
  | "delete_because_each_key"
  | "delete_because_enabled_false"
  | "delete_because_no_module"
  | "delete_because_no_move_target"
  | "forgot_because_lifecycle_destroy_in_config"
  | "forgot_because_lifecycle_destroy_in_state"
  | "read_because_config_unknown"
  | "read_because_dependency_pending"
  | "read_because_check_nested";

export interface ResourceChange {
  readonly address: ObjectAddress;
  /** Where the object was before a move. */
  readonly previousAddress?: InstanceAddress | undefined;
  readonly provider: ProviderConfigAddress;
  readonly schema: ResourceSchema;
  readonly action: ChangeAction;
  readonly reason?: ChangeReason | undefined;
  /** Null where there is no object. Both carry their sensitive marks, those from the schema included. */
  readonly before: Value;
  readonly after: Value;
  /** The arguments as the code sets them. Only for an object that has drifted, and not in a saved plan. */
  readonly config?: Value | undefined;
  readonly beforeIdentity?: Value | undefined;
  readonly afterIdentity?: Value | undefined;
  readonly replacePaths: readonly Path[];
  readonly importing?: { readonly id: string } | { readonly identity: Value } | undefined;
  /** The block that was generated for it. */
  readonly generatedConfig?: string | undefined;
  /** What the provider planned with, in base64. */
  readonly private?: string | undefined;
}

export interface OutputChange {
  readonly name: string;
  readonly action: "no-op" | "create" | "update" | "delete";
  /** A sensitive output is marked as a whole. */
  readonly before: Value;
  readonly after: Value;
}

/** One run of an action. */
export interface Invocation {
  readonly address: ActionAddress;
  readonly provider: ProviderConfigAddress;
  readonly schema: ResourceSchema;
  readonly config: Value;
  /** Undefined when the `invoke` option asked for it. `block` and `index` place it among the resource's triggers. */
  readonly trigger:
    | {
        readonly resource: InstanceAddress;
        readonly event: ActionEvent;
        readonly block: number;
        readonly index: number;
      }
    | undefined;
  /** The instance for which the `invoke` option runs it, if it is run for any. */
  readonly caller?: InstanceAddress | undefined;
}

/**
 * A step evaluates one declaration, making all its instances if it is a resource, or deletes a group of objects.
 * `changes` indexes the plan's changes, and `after` its steps.
 */
export type PlanStep =
  | { readonly kind: "declaration"; readonly id: string; readonly after: readonly number[] }
  | { readonly kind: "delete"; readonly changes: readonly number[]; readonly after: readonly number[] };
