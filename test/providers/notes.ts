// A provider as a user would write one. It keeps notes as files in a folder.
import { existsSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import {
  type Context,
  defineAction,
  defineFunction,
  defineProvider,
  defineResource,
  defineSource,
} from "../../src/providers/embedded/define/definition.ts";
import { ProviderError } from "../../src/providers/embedded/define/provider-error.ts";
import { Shapes } from "../../src/providers/embedded/define/shapes.ts";

type Folder = Context<{ dir: string }>;

const note = defineResource({
  attributes: {
    name: {
      shape: Shapes.string,
      required: true,
      forcesReplacement: true,
      check: (name: string) => (/^\w+$/.test(name) ? undefined : "must be one word"),
    },
    text: { shape: Shapes.string, default: "" },
    tags: { shape: Shapes.set(Shapes.string), optional: true },
    path: { shape: Shapes.string, computed: true, stable: true },
    size: { shape: Shapes.integer, computed: true },
  },
  async create({ name, text }, { client, signal }: Folder) {
    if (text === "crash") process.stderr.write("out of ink\n", () => process.exit(7));
    if (text === "crash" || text === "wait") {
      process.stderr.write("waiting\n");
      await setTimeout(600_000, undefined, { signal });
    }
    const path = join(client.dir, name);
    await writeFile(path, text);
    return { path, size: text.length };
  },
  async read({ path }) {
    if (!path || !existsSync(path)) return null;
    const text = await readFile(path, "utf8");
    return { text, size: text.length };
  },
  async update({ name, text }, _prior, { client }) {
    await writeFile(join(client.dir, name), text);
    return { size: text.length };
  },
  delete: ({ path }) => rm(path!),
  import: (name, { client }) => ({ name, path: join(client.dir, name) }),
});

const text = defineSource({
  attributes: {
    name: { shape: Shapes.string, required: true },
    text: { shape: Shapes.string, computed: true },
  },
  async read({ name }, { client }: Folder) {
    if (!existsSync(join(client.dir, name))) throw new ProviderError("No such note", "Write it first.", "name");
    return { text: await readFile(join(client.dir, name), "utf8") };
  },
});

const stamp = defineAction({
  attributes: { name: { shape: Shapes.string, required: true } },
  async invoke({ name }, { client, progress }: Folder & { progress(message: string): void }) {
    progress("inking");
    await writeFile(join(client.dir, `${name}.stamp`), "");
    progress("stamped");
  },
});

export const notes = defineProvider({
  attributes: { dir: { shape: Shapes.string, default: "." } },
  configure: ({ dir }) => ({ dir: String(dir) }),
  resources: { notes_note: note },
  dataSources: { notes_text: text },
  ephemeralResources: { notes_text: text },
  actions: { notes_stamp: stamp },
  functions: {
    repeat: defineFunction({
      params: { text: { shape: Shapes.string }, times: { shape: Shapes.integer } },
      returns: Shapes.string,
      run({ text, times }) {
        if (times < 0) throw new ProviderError("Invalid count", "It must not be negative.", "times");
        return text.repeat(times);
      },
    }),
  },
});

/** Never called: the type checker must accept or refuse each line as marked. */
export const inferred = () =>
  defineResource({
    attributes: {
      name: { shape: Shapes.string, required: true },
      count: { shape: Shapes.integer, optional: true },
      ports: { shape: Shapes.list(Shapes.object({ from: Shapes.int64 })), computed: true },
    },
    create({ name, count }) {
      name satisfies string;
      // @ts-expect-error An optional attribute may be null.
      count satisfies number;
      return { ports: [{ from: 1n }] };
    },
    // @ts-expect-error The count is a number.
    read: () => ({ count: "1" }),
    // @ts-expect-error There is no such attribute.
    update: ({ size }) => ({ count: size }),
    // @ts-expect-error After an import, even a required attribute may be null.
    delete: ({ name }) => void name.length,
    // @ts-expect-error A port is an object.
    import: (id) => ({ name: id, ports: [80] }),
  });
