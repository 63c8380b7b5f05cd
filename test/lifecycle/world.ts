import { defineProvider, defineResource, ProviderError, Shapes } from "../../src/library/index.ts";

const texts = Shapes.list(Shapes.string);

/** A make-believe cloud, and its provider. An object uses those whose ids are among its arguments. */
export class World {
  /** What each object uses, by id. */
  objects = new Map();
  /** What was done, as "create LABEL". An object's label is its first input. */
  log = [];
  /** Each delete of an object that was in use: [id, the ids of its users]. */
  pulledAway = [];
  /** Labels whose operations fail. */
  failing = new Set();
  #made = 0;

  async #perform(verb, { input }) {
    // Lets other operations overtake this one, if the engine allows them to.
    for (let turns = this.log.length % 3; turns > 0; turns--) await new Promise((resolve) => setImmediate(resolve));
    if (this.failing.has(input[0])) throw new ProviderError("Injected failure", `${input[0]} is out of order.`);
    this.log.push(`${verb} ${input[0]}`);
  }

  #store(id, { input, triggers_replace: triggers }) {
    const uses = [...input, ...(triggers ?? [])].filter((text) => text.startsWith("id"));
    const missing = uses.filter((other) => !this.objects.has(other));
    if (missing.length > 0) throw new ProviderError("Missing dependency", `${input[0]} uses ${missing}.`);
    this.objects.set(id, uses);
  }

  thing = defineResource({
    attributes: {
      id: { shape: Shapes.string, computed: true, stable: true },
      input: { shape: texts, required: true },
      triggers_replace: { shape: texts, optional: true, forcesReplacement: true },
    },
    create: async (planned) => {
      await this.#perform("create", planned);
      const id = `id${++this.#made}`;
      this.#store(id, planned);
      return { id };
    },
    read: ({ id }) => (this.objects.has(id) ? {} : null),
    update: async (planned, { id }) => {
      await this.#perform("update", planned);
      this.#store(id, planned);
      return {};
    },
    delete: async (current) => {
      await this.#perform("delete", current);
      this.objects.delete(current.id);
      const users = [...this.objects].filter(([, uses]) => uses.includes(current.id)).map(([user]) => user);
      if (users.length > 0) this.pulledAway.push([current.id, users]);
    },
  });

  /** `inner` is configured with the id of a `toy_thing`, as a cluster's provider is with the cluster. */
  providers = {
    toy: defineProvider({ resources: { toy_thing: this.thing } }),
    inner: defineProvider({
      attributes: { host: { shape: Shapes.string, required: true } },
      configure: ({ host }) => host,
      resources: {
        inner_thing: defineResource({
          attributes: { name: { shape: Shapes.string, required: true, forcesReplacement: true } },
          create: ({ name }, { client }) => this.#onHost(client, `create ${name}`),
          delete: ({ name }, { client }) => void this.#onHost(client, `delete ${name}`),
        }),
      },
    }),
  };

  #onHost(host, entry) {
    if (!this.objects.has(host)) throw new ProviderError("No such host", `Cannot ${entry}.`);
    this.log.push(`${entry} on ${host}`);
    return {};
  }
}
