// Protobuf messages written as tables of field numbers. Their TypeScript types are inferred, so nothing is generated.
import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

/** How a field of type `Read` travels. `Written` is the same with everything optional. */
export interface Field<Read, Written = Read> {
  readonly absent: Read;
  /** `before` is what earlier occurrences of the field gave. */
  read(reader: BinaryReader, before: Read): Read;
  write(writer: BinaryWriter, number: number, value: Written): void;
}

export interface Message<Read, Written> extends Field<Read | undefined, Written> {
  /** A writer that is used again has its buffer already. */
  encode(value: Written, writer?: BinaryWriter): Uint8Array;
  /** Fields of bytes are views of `data`, not copies. */
  decode(data: Uint8Array): Read;
}

export type Decoded<M> = M extends { decode(data: Uint8Array): infer Read } ? Read : never;
export type Encodable<M> = M extends { encode(value: infer Written): Uint8Array } ? Written : never;

type Fields = Readonly<Record<string, readonly [number, Field<unknown, never>]>>;
type ReadFields<F extends Fields> = { readonly [Name in keyof F]: F[Name][1]["absent"] };
type WrittenFields<F extends Fields> = { readonly [Name in keyof F]?: Parameters<F[Name][1]["write"]>[2] | undefined };

export const string: Field<string> = {
  absent: "",
  read: (reader) => reader.string(),
  write: (writer, number, value) => writer.tag(number, WireType.LengthDelimited).string(value),
};

export const bytes: Field<Uint8Array> = {
  absent: new Uint8Array(),
  read: (reader) => reader.bytes(),
  write: (writer, number, value) => writer.tag(number, WireType.LengthDelimited).bytes(value),
};

export const bool: Field<boolean> = {
  absent: false,
  read: (reader) => reader.bool(),
  write: (writer, number, value) => writer.tag(number, WireType.Varint).bool(value),
};

/** An int32, an int64 or an enum. */
export const integer: Field<number> = {
  absent: 0,
  read: (reader) => Number(reader.int64()),
  write: (writer, number, value) => writer.tag(number, WireType.Varint).int64(value),
};

/** Tells a missing field from an empty one, as `optional` and `oneof` do. */
export function optional<T>(field: Field<T>): Field<T | undefined, T> {
  return { absent: undefined, read: (reader) => field.read(reader, field.absent), write: field.write };
}

/** For strings, bytes and messages. A map is a repeated message of a key (1) and a value (2). */
export function repeated<Read, Written>(
  field: Field<Read | undefined, Written>,
): Field<readonly Read[], readonly Written[]> {
  const absent: readonly Read[] = [];
  return {
    absent,
    read(reader, before) {
      const items = before === absent ? [] : (before as Read[]);
      items.push(field.read(reader, field.absent) as Read);
      return items;
    },
    write(writer, number, items) {
      for (const item of items) field.write(writer, number, item);
    },
  };
}

export function message<F extends Fields>(fields: F): Message<ReadFields<F>, WrittenFields<F>> {
  const table = Object.entries(fields).map(([name, [number, field]]) => ({ name, number, field }));
  const byNumber = new Map(table.map((row) => [row.number, row]));
  const empty = Object.fromEntries(table.map(({ name, field }) => [name, field.absent]));

  function writeFields(writer: BinaryWriter, value: WrittenFields<F>): BinaryWriter {
    for (const { name, number, field } of table) {
      const member = value[name];
      if (member !== undefined) field.write(writer, number, member as never);
    }
    return writer;
  }

  function readFields(reader: BinaryReader, length: number): ReadFields<F> {
    const value = { ...empty };
    for (const end = reader.pos + length; reader.pos < end; ) {
      const [number, wireType] = reader.tag();
      const row = byNumber.get(number);
      if (row) value[row.name] = row.field.read(reader, value[row.name]);
      else reader.skip(wireType, number);
    }
    return value as ReadFields<F>;
  }

  return {
    absent: undefined,
    read: (reader) => readFields(reader, reader.uint32()),
    write: (writer, number, value) => writeFields(writer.tag(number, WireType.LengthDelimited).fork(), value).join(),
    encode(value, writer = new BinaryWriter()) {
      try {
        return writeFields(writer, value).finish();
      } catch (caught) {
        // Empties the writer, or this half of a message would begin its next one.
        writer.finish();
        throw caught;
      }
    },
    decode: (data) => readFields(new BinaryReader(data), data.length),
  };
}
