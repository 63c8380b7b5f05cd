import { Values } from "../../../values/construct.ts";
import { inKeyOrder, mapEntries } from "../../../values/key-order.ts";
import type { AttributeSchema, BlockSchema } from "../../../values/schema.ts";
import type { MappingValue, Value } from "../../../values/value.ts";
import type { ProviderDiagnostic } from "../../provider.ts";
import { type Attribute, type BlockDefinition, UNKNOWN } from "./definition.ts";
import { ProviderError, toDiagnostics } from "./provider-error.ts";
import { nullableFrom, nullableTo } from "./shapes.ts";

export type Entries = ReadonlyMap<string, Value>;
type PlainObject = Readonly<Record<string, unknown>>;

/** A definition with its schema: checks configurations, and converts objects to and from plain values. */
export class Block<D extends BlockDefinition = BlockDefinition> {
  readonly name: string;
  readonly definition: D;
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly names: readonly string[];
  readonly schema: BlockSchema;

  constructor(name: string, definition: D) {
    this.name = name;
    this.definition = definition;
    this.attributes = inKeyOrder(new Map(Object.entries(definition.attributes)));
    this.names = [...this.attributes.keys()];
    const attributes = mapEntries(this.attributes, attributeSchema);
    this.schema = { attributes, blocks: new Map(), ...documentation(definition) };
  }

  validate(config: Value): ProviderDiagnostic[] {
    const diagnostics: ProviderDiagnostic[] = [];
    const entries = entriesOf(config);
    let refused = false;
    this.attributes.forEach((attribute, name) => {
      const value = entries.get(name)!;
      try {
        checkAttribute(name, attribute, value);
      } catch (caught) {
        diagnostics.push(...toDiagnostics(caught, name));
        refused = true;
      }
      if (attribute.deprecated && value.kind !== "null" && value.kind !== "unknown") {
        diagnostics.push({ ...deprecation(`The argument "${name}"`, attribute.deprecated), path: [name] });
      }
    });
    if (this.definition.deprecated) diagnostics.push(deprecation(this.name, this.definition.deprecated));
    try {
      if (!refused) this.definition.validate?.(this.toPlain(entries, UNKNOWN));
    } catch (caught) {
      diagnostics.push(...toDiagnostics(caught));
    }
    return diagnostics;
  }

  /** `unknown` is what stands for a value that is not wholly known. */
  toPlain(entries: Entries, unknown: null | typeof UNKNOWN = null): PlainObject {
    const plain: Record<string, unknown> = {};
    this.attributes.forEach((attribute, name) => (plain[name] = plainValue(attribute, entries.get(name)!, unknown)));
    return plain;
  }

  withDefaults(entries: Entries, config: Entries): Map<string, Value> {
    return mapEntries(this.attributes, (attribute, name) => {
      const applies = attribute.default !== undefined && config.get(name)!.kind === "null";
      return applies ? attribute.shape.toValue(attribute.default) : entries.get(name)!;
    });
  }

  /** The finished object: `changes` laid over `base`, and null wherever neither has a known value. */
  complete(base: Entries | undefined, changes: PlainObject, onInvalid: (error: ProviderError) => void = raise): Value {
    const entries = mapEntries(this.attributes, ({ shape }, name) => {
      try {
        if (changes[name] !== undefined) return nullableTo(shape, changes[name]);
      } catch (caught) {
        const detail = `It gave a wrong "${name}" for a ${this.name}: ${(caught as Error).message}. Mend its code.`;
        onInvalid(new ProviderError("The provider gave an invalid value", detail));
      }
      const value = base?.get(name);
      return value && value.kind !== "unknown" ? value : Values.null(shape.type);
    });
    return Values.orderedObject(entries);
  }
}

function raise(error: ProviderError): never {
  throw error;
}

export function entriesOf(object: Value): Entries {
  return (object as MappingValue).entries;
}

export function plainValue({ shape }: Attribute, value: Value, unknown: null | typeof UNKNOWN): unknown {
  return value.hasUnknown && shape.type.kind !== "dynamic" ? unknown : nullableFrom(shape, value);
}

function checkAttribute(name: string, attribute: Attribute, value: Value): void {
  const problem = problemWith(attribute, value);
  if (problem !== undefined) throw new ProviderError("Invalid argument", `The argument "${name}" ${problem}.`);
}

function problemWith(attribute: Attribute, value: Value): string | undefined {
  if (value.kind === "null") return attribute.required && "is required, so it cannot be null";
  if (!attribute.required && !isOptional(attribute)) return "is set by the provider. Remove it from the configuration";
  if (value.hasUnknown) return undefined;
  const plain = attribute.shape.fromValue(value);
  return attribute.check?.(plain);
}

function isOptional(attribute: Attribute): boolean {
  return attribute.optional ?? attribute.default !== undefined;
}

function attributeSchema(attribute: Attribute): AttributeSchema {
  return {
    type: attribute.shape.type,
    required: attribute.required ?? false,
    optional: isOptional(attribute),
    computed: attribute.computed ?? attribute.default !== undefined,
    sensitive: attribute.sensitive ?? false,
    ...documentation(attribute),
  };
}

function documentation({ description, deprecated }: Pick<Attribute, "description" | "deprecated">) {
  return {
    description: description || undefined,
    descriptionKind: "plain",
    deprecated: deprecated !== undefined,
    deprecationMessage: deprecated,
  } as const;
}

function deprecation(subject: string, advice: string): ProviderDiagnostic {
  return { severity: "warning", summary: "Deprecated", detail: `${subject} is deprecated. ${advice}` };
}
