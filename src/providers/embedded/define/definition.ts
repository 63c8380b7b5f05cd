// What the author of a provider writes. The types of every method follow from the `attributes`.
import type { Json } from "../../../values/json.ts";
import type { Plain, Shape } from "./shapes.ts";

/** Stands for a value that will not be wholly known until apply. */
export const UNKNOWN: unique symbol = Symbol("unknown");
export type Unknown = typeof UNKNOWN;

export interface Attribute<T = unknown> {
  readonly shape: Shape<T>;
  readonly description?: string;
  readonly required?: true;
  readonly optional?: true;
  /** The provider gives it a value. With `optional`, only when the configuration does not. */
  readonly computed?: true;
  /** Used when the configuration has none. It makes the attribute optional and computed. */
  readonly default?: T;
  readonly sensitive?: true;
  /** What to use instead. */
  readonly deprecated?: string;
  /** Whether a change needs a new object. */
  readonly forcesReplacement?: true | Condition<T>;
  /** A computed value that an update keeps. The others are unknown until an update is applied. */
  readonly stable?: true;
  /** @internal A computed value that is known not to be null, even while it is unknown. */
  readonly neverNull?: true;
  /** What is wrong with a configured value, as the rest of a sentence that starts with the attribute's name. */
  check?(value: T): string | undefined;
}

/** Written as a method so that an Attribute<string> is an Attribute<unknown>. */
type Condition<T> = { holds(prior: T | null, planned: T | null | Unknown): boolean }["holds"];

export type Attributes = Readonly<Record<string, Attribute>>;

type Held<A extends Attribute, Absent> = Plain<A["shape"]> | (A["shape"] extends { raw: true } ? never : Absent);

/** A stored object. After an import even a required attribute can be null. */
export type State<A extends Attributes> = { readonly [Name in keyof A]: Held<A[Name], null> };

/** An object before apply. */
export type Draft<A extends Attributes> = { readonly [Name in keyof A]: Held<A[Name], null | Unknown> };

/** An object to make. What is still to be computed is null. */
export type Inputs<A extends Attributes> = {
  readonly [Name in keyof A]: Held<A[Name], A[Name] extends { required: true } | { default: unknown } ? never : null>;
};

/** The attributes to set. Those left out keep their values. */
export type Changes<T> = { readonly [Name in keyof T]?: T[Name] | undefined };

export interface Context<Client> {
  /** What the provider's `configure` returned. */
  readonly client: Client;
  /** Aborts when the user interrupts the command. */
  readonly signal: AbortSignal;
  /** @internal Of the data source that is being read. */
  readonly address?: string | undefined;
}

type Eventually<T> = T | Promise<T>;

export interface BlockDefinition<A extends Attributes = Attributes> {
  readonly description?: string;
  /** What to use instead. */
  readonly deprecated?: string;
  readonly attributes: A;
  /** For rules that join several attributes. Throws a ProviderError. */
  validate?(config: Draft<A>): void;
}

export interface PlannedChange<A extends Attributes> {
  readonly prior: State<A> | null;
  readonly config: Draft<A>;
  /** What the attributes' own flags gave. */
  readonly planned: Draft<A>;
  /** Whether `planned` differs from `prior` in that attribute. */
  changes(name: keyof A): boolean;
}

/** @internal */
export interface MoveSource {
  /** Its whole address, with the host. */
  readonly provider: string;
  readonly type: string;
  readonly attributes: ReadonlyMap<string, Json>;
}

export interface ResourceDefinition<A extends Attributes = Attributes, Client = unknown> extends BlockDefinition<A> {
  /** Of the schema; 0 if left out. */
  readonly version?: number;
  /** Adjusts the plan that follows from the attributes. */
  plan?(change: PlannedChange<A>): Changes<Draft<A>> | undefined;
  create(planned: Inputs<A>, context: Context<Client>): Eventually<Changes<State<A>>>;
  /** Null says that the object is gone. Without this method the state is taken to be true. */
  read?(current: State<A>, context: Context<Client>): Eventually<Changes<State<A>> | null>;
  /** Without this method an update changes only the state. */
  update?(planned: Inputs<A>, prior: State<A>, context: Context<Client>): Eventually<Changes<State<A>>>;
  delete?(current: State<A>, context: Context<Client>): Eventually<void>;
  /** `read` is called next. */
  import?(id: string, context: Context<Client>): Eventually<Changes<State<A>>>;
  /** For a state of an earlier `version`. `stored` has those of its attributes that still exist. */
  upgrade?(stored: State<A>, version: number): Eventually<Changes<State<A>>>;
  /** @internal For a `moved` block from another type. Undefined says that it cannot be done. */
  move?(source: MoveSource): Changes<State<A>> | undefined;
}

/** A data source or an ephemeral resource. */
export interface SourceDefinition<A extends Attributes = Attributes, Client = unknown> extends BlockDefinition<A> {
  read(config: Inputs<A>, context: Context<Client>): Eventually<Changes<State<A>>>;
}

export interface ActionDefinition<A extends Attributes = Attributes, Client = unknown> extends BlockDefinition<A> {
  plan?(config: Draft<A>, context: Context<Client>): Eventually<void>;
  invoke(config: Inputs<A>, context: Context<Client> & { progress(message: string): void }): Eventually<void>;
}

export interface Param {
  readonly shape: Shape<unknown>;
  readonly description?: string;
  /** @internal Only for `anyShape`. */
  readonly allowNull?: boolean | undefined;
}

export type Params = Readonly<Record<string, Param>>;

export interface ProviderFunction<P extends Params = Params, R = unknown> {
  readonly description?: string;
  /** In order. */
  readonly params: P;
  readonly returns: Shape<R>;
  /** A ProviderError's `attribute` names the parameter at fault. */
  run(args: { readonly [Name in keyof P]: Plain<P[Name]["shape"]> }): Eventually<NoInfer<R>>;
}

export interface ProviderDefinition<A extends Attributes = Attributes, Client = unknown> {
  /** Of the `provider` block. */
  readonly attributes?: A;
  configure?(config: Draft<A>): Eventually<Client>;
  readonly resources?: Readonly<Record<string, ResourceDefinition<Attributes, Client>>>;
  readonly dataSources?: Readonly<Record<string, SourceDefinition<Attributes, Client>>>;
  readonly ephemeralResources?: Readonly<Record<string, SourceDefinition<Attributes, Client>>>;
  readonly actions?: Readonly<Record<string, ActionDefinition<Attributes, Client>>>;
  readonly functions?: Readonly<Record<string, ProviderFunction>>;
}

// These infer a definition's types while it is written, then forget them so that definitions can share a table.

export function defineProvider<const A extends Attributes, Client>(definition: ProviderDefinition<A, Client>) {
  return definition as unknown as ProviderDefinition;
}

export function defineResource<const A extends Attributes, Client>(
  definition: { readonly attributes: A } & ResourceDefinition<NoInfer<A>, Client>,
) {
  return definition as unknown as ResourceDefinition<Attributes, Client>;
}

export function defineSource<const A extends Attributes, Client>(
  definition: { readonly attributes: A } & SourceDefinition<NoInfer<A>, Client>,
) {
  return definition as unknown as SourceDefinition<Attributes, Client>;
}

export function defineAction<const A extends Attributes, Client>(
  definition: { readonly attributes: A } & ActionDefinition<NoInfer<A>, Client>,
) {
  return definition as unknown as ActionDefinition<Attributes, Client>;
}

export function defineFunction<const P extends Params, R>(definition: ProviderFunction<P, R>) {
  return definition as unknown as ProviderFunction;
}
