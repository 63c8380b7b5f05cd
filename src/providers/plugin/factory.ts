import { DiagnosticError, fail } from "../../diagnostics/diagnostic.ts";
import type { Provider, ProviderFactory } from "../provider.ts";
import type { Connection } from "./connection.ts";
import type { Endpoint } from "./handshake.ts";
import { attachLink, type Link, launchLink } from "./link.ts";
import { getIdentitySchemas, getSchema } from "./messages.ts";
import { type Opened, PluginProvider } from "./plugin-provider.ts";
import type { Launch } from "./process.ts";
import { decodeSchema, type EncodedSchema, type PluginSchema } from "./schema.ts";
import { type CacheLocation, readCachedSchema, writeCachedSchema } from "./schema-cache.ts";
import { Session } from "./session.ts";
import { decodeReply } from "./wire-values.ts";

export interface PluginOptions extends Launch {
  readonly cache?: CacheLocation | undefined;
  /** Offer mutual TLS from the first launch. The default on Windows, where plugins always listen on TCP. */
  readonly tls?: boolean | undefined;
}

export function pluginFactory(options: PluginOptions): ProviderFactory {
  const { name, env, cache, tls = process.platform === "win32" } = options;
  const store = cache && {
    read: () => readCachedSchema(cache, env),
    write: (schema: EncodedSchema) => writeCachedSchema(cache, env, schema),
  };
  return new PluginFactory(name, () => launchLink(options, tls), store);
}

/** For a plugin that is already running, as under a debugger. It is left running. */
export function attachedFactory(name: string, endpoint: Endpoint): ProviderFactory {
  return new PluginFactory(name, () => attachLink(name, endpoint), undefined);
}

interface SchemaStore {
  read(): Promise<EncodedSchema | undefined>;
  write(schema: EncodedSchema): Promise<void>;
}

class PluginFactory implements ProviderFactory {
  readonly #name: string;
  readonly #newLink: () => Link;
  readonly #store: SchemaStore | undefined;
  readonly #links: Link[] = [];
  /** How many of the links belong to providers. The first link also serves the schema, whoever opened it. */
  #taken = 0;
  #askedForSchema: Link | undefined;
  #schema: Promise<PluginSchema> | undefined;
  #storing: Promise<void> | undefined;
  #closed = false;

  constructor(name: string, newLink: () => Link, store: SchemaStore | undefined) {
    this.#name = name;
    this.#newLink = newLink;
    this.#store = store;
  }

  schema(): Promise<PluginSchema> {
    return (this.#schema ??= this.#loadSchema());
  }

  prelaunch(): void {
    // A failure is reported to whoever needs the plugin.
    this.#link(0).connection.catch(() => {});
  }

  start(): Provider {
    return new PluginProvider(() => this.#open());
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#links.map((link) => link.close()), this.#storing]);
  }

  #open(): Opened {
    const link = this.#link(this.#taken++);
    const session = Promise.all([link.connection, this.schema()]).then(async ([connection, schema]) => {
      if (!schema.schemaOptional && link !== this.#askedForSchema) await connection.callEncoded(getSchema, {});
      return new Session(this.#name, connection, schema);
    });
    return { link, session };
  }

  #link(index: number): Link {
    if (this.#closed) fail("The provider is closed", `${this.#name} was needed after the command had ended it.`);
    return (this.#links[index] ??= this.#newLink());
  }

  async #loadSchema(): Promise<PluginSchema> {
    const cached = this.#store && (await this.#store.read());
    if (cached) return decodeSchema(cached);
    this.#askedForSchema = this.#link(0);
    const encoded = await fetchSchema(this.#name, await this.#askedForSchema.connection);
    this.#storing = this.#store?.write(encoded);
    return decodeSchema(encoded);
  }
}

async function fetchSchema(name: string, connection: Connection): Promise<EncodedSchema> {
  const [schemas, identities] = await Promise.all([
    connection.callEncoded(getSchema, {}),
    connection.callEncoded(getIdentitySchemas, {}, true),
  ]);
  const errors = [connection.decode(getSchema, schemas), connection.decode(getIdentitySchemas, identities)]
    .flatMap((reply) => decodeReply(reply).diagnostics)
    .filter(({ severity }) => severity === "error")
    .map(({ severity, summary, detail }) => ({ severity, summary: `${name} gave no schema: ${summary}`, detail }));
  if (errors.length > 0) throw new DiagnosticError(errors);
  return { protocol: connection.protocol, schemas, identities };
}
