import type { Target } from "../../addresses/target.ts";
import type { Range } from "../../diagnostics/source.ts";
import type { Attribute, Expression, Traversal } from "../../syntax/tree.ts";
import type { Condition, PassedProvider, ProviderBlock, Variable } from "../model.ts";

/** A `.tftest.hcl` or `.tofutest.hcl` file. */
export interface TestFile {
  /** Relative to the project's folder. */
  readonly name: string;
  readonly variables: ReadonlyMap<string, Attribute>;
  /** Its `variable` blocks, which give types and defaults to values from outside. */
  readonly declared: ReadonlyMap<string, Variable>;
  /** By "NAME" or "NAME.ALIAS". */
  readonly providers: ReadonlyMap<string, TestProvider>;
  readonly overrides: readonly Override[];
  readonly runs: readonly TestRun[];
}

export interface TestProvider {
  readonly block: ProviderBlock;
  /** Undefined for a real provider. */
  readonly mock: Mock | undefined;
}

export interface Mock {
  /** By "MODE.TYPE". */
  readonly defaults: ReadonlyMap<string, MockValues>;
  readonly overrides: readonly Override[];
  readonly during: MockValues["during"];
}

export interface MockValues {
  /** An object. */
  readonly values: Expression | undefined;
  /** "apply" keeps the values unknown in a plan. */
  readonly during: "plan" | "apply" | undefined;
}

/** Of a module, `values` are its outputs. */
export interface Override extends MockValues {
  readonly target: Target;
  readonly range: Range;
}

export interface TestRun {
  readonly name: string;
  readonly range: Range;
  readonly command: "plan" | "apply";
  readonly refreshOnly: boolean;
  readonly refresh: boolean;
  readonly replace: readonly Target[];
  readonly targets: readonly Target[];
  readonly variables: ReadonlyMap<string, Attribute>;
  /** What it runs instead of the root module. */
  readonly module: { readonly source: string; readonly version: string | undefined; readonly range: Range } | undefined;
  /** Runs with the same key share a state. */
  readonly stateKey: string;
  readonly providers: ReadonlyMap<string, PassedProvider> | undefined;
  readonly overrides: readonly Override[];
  readonly assertions: readonly Condition[];
  readonly expectedFailures: readonly Traversal[];
}
