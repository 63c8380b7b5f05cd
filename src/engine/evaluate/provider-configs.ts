import { formatProviderConfig, type ProviderConfigAddress, providerId } from "../../addresses/provider.ts";
import { formatKey, type InstanceKey } from "../../addresses/resource.ts";
import { fail } from "../../diagnostics/diagnostic.ts";
import { usesOfBody } from "../../language/references.ts";
import type { Provider } from "../../providers/provider.ts";
import { identical } from "../../values/equality.ts";
import { unmarkDeep } from "../../values/marks.ts";
import { emptyValue } from "../../values/schema-values.ts";
import { RESTRICTED, type Value } from "../../values/value.ts";
import type { ProviderBinding, ProviderDeclaration } from "../graph/declaration.ts";
import { checkReply, type DiagnosticSubject } from "../run/replies.ts";
import { schemaOfProvider } from "../schemas.ts";
import { deferringProvider } from "./deferring-provider.ts";
import { keyOf } from "./expansion.ts";
import type { Frame } from "./scope.ts";
import { Deferral } from "./waiting.ts";
import type { Walk } from "./walk.ts";

interface ProviderInstance {
  readonly address: ProviderConfigAddress;
  readonly config: Value;
  readonly frame: Frame;
  provider?: Promise<Provider>;
}

/** The provider that serves one instance of a resource or action. It is configured when it is first asked for. */
export interface BoundProvider {
  readonly address: ProviderConfigAddress;
  readonly config: Value;
  get(): Promise<Provider>;
}

/** The provider blocks as one walk evaluated them. */
export class ProviderConfigs {
  readonly #instances = new Map<ProviderDeclaration, Map<InstanceKey, ProviderInstance>>();

  constructor(private readonly walk: Walk) {}

  async evaluate(declaration: ProviderDeclaration): Promise<void> {
    const { walk } = this;
    const { block, alias } = declaration;
    const { address: provider, schema } = walk.session.schemas.get(providerId(declaration.address))!;
    const instances = new Map<InstanceKey, ProviderInstance>();
    this.#instances.set(declaration, instances);
    // A module with provider blocks of its own cannot be repeated.
    const [expanded] = await walk.expandAll(
      declaration,
      block?.forEach && { kind: "for_each", expression: block.forEach },
    );
    if (expanded === undefined) return;

    const { module, expansion } = expanded;
    for (const repeat of walk.phase === "validate" ? [undefined] : expansion.instances.values()) {
      const config =
        block && !block.isEmpty
          ? (walk.session.standIns?.settingsOf(block, schema.provider, repeat) ??
            (await walk.body(block.body, schema.provider, { module, repeat })))
          : emptyValue(schema.provider);
      const address = { module: declaration.module.config.path, provider, alias, key: repeat?.key };
      instances.set(repeat?.key, { address, config, frame: { module, repeat } });
      if (walk.phase === "validate" && block && !block.isEmpty) {
        const subject = this.#subject(declaration, { address, config });
        await this.#validate(walk.session.providers.any(provider), unmarkDeep(config), subject);
      }
    }
  }

  /** The configuration of each instance of a block that has been evaluated. */
  configsOf(declaration: ProviderDeclaration): { key: InstanceKey; config: Value }[] {
    return Array.from(this.#instances.get(declaration) ?? [], ([key, { config }]) => ({ key, config }));
  }

  bind({ declaration, key }: ProviderBinding, frame: Frame, user: string): BoundProvider | Promise<BoundProvider> {
    return key ? this.#bindByKey(declaration, key, frame, user) : this.instance(declaration, undefined, user);
  }

  async #bindByKey(
    declaration: ProviderDeclaration,
    key: NonNullable<ProviderBinding["key"]>,
    frame: Frame,
    user: string,
  ): Promise<BoundProvider> {
    while (key.call !== undefined && frame.module.node !== key.call.module) frame = frame.module.caller!;
    const value = await this.walk.value(key.expression, frame);
    if (value.kind === "unknown") {
      const forEach = key.call?.call.repetition?.expression;
      throw this.walk.notYetKnown({ expression: key.expression, frame, forEach }, "provider_config_unknown", {
        summary: "Invalid provider instance key",
        subject: `The key of the provider of ${user}`,
        remedy: "Compute it from variables",
      });
    }
    const found = value.marks & RESTRICTED ? undefined : keyOf(value);
    if (found === undefined) {
      fail(
        "Invalid provider instance key",
        "The key must be a string that is known while planning, and not sensitive.",
        key.expression.range,
      );
    }
    if (!this.#instances.get(declaration)?.has(String(found))) {
      fail(
        "Provider instance not present",
        `${declaration.id} has no instance ${formatKey(String(found))}. Add that key to its for_each.`,
        key.expression.range,
      );
    }
    return this.instance(declaration, String(found), user);
  }

  instance(declaration: ProviderDeclaration, key: InstanceKey, user: string): BoundProvider {
    const [home] = this.walk.waiting.modulesOf(declaration);
    if (home) throw new Deferral(this.walk.waiting.causeOf(declaration, home)!, []);
    const instance =
      this.#instances.get(declaration)?.get(key) ??
      fail(
        "Provider instance not present",
        `${user} was made with ${declaration.id}${formatKey(key)}, which no longer exists. ` +
          "Keep a provider's instance until an apply has destroyed its objects, and then remove it.",
      );
    const { standIns, providers, schemas } = this.walk.session;
    const standIn = standIns?.providerFor(
      declaration.block,
      user,
      providers.any(declaration.address),
      schemaOfProvider(schemas, declaration.address),
    );
    const { address, config } = instance;
    if (standIn) return { address, config, get: async () => standIn };
    return { address, config, get: () => (instance.provider ??= this.#start(declaration, instance)) };
  }

  #start(declaration: ProviderDeclaration, instance: ProviderInstance): Promise<Provider> {
    const { walk } = this;
    const configure = () => this.#configure(declaration, instance);
    if (!walk.options.allowDeferral) return configure();
    const configureAnew = () => {
      walk.session.providers.retire(formatProviderConfig(instance.address));
      return configure();
    };
    const { block, address } = declaration;
    const schema = schemaOfProvider(walk.session.schemas, address).provider;
    const references = block && instance.config.hasUnknown ? usesOfBody(block.body, schema).references : [];
    const placed = references.map((expression) => ({ expression, frame: instance.frame, forEach: block?.forEach }));
    return deferringProvider({ configure, configureAnew }, walk.sourcesOf(placed), walk.session.secrets);
  }

  #configure(declaration: ProviderDeclaration, instance: ProviderInstance): Promise<Provider> {
    const { providers, problems, schemas } = this.walk.session;
    const subject = this.#subject(declaration, instance);
    const config = unmarkDeep(instance.config);
    return providers.configured(declaration.address, subject.address, config, async (provider) => {
      const missing = [...schemaOfProvider(schemas, declaration.address).provider.attributes].filter(
        ([, { required }]) => required,
      );
      if (missing.length > 0 && (declaration.block?.isEmpty ?? true)) {
        fail(
          "Provider needs a configuration",
          `The provider ${providerId(declaration.address)} requires ${missing.map(([name]) => name).join(", ")}. Set that in a provider block.`,
          declaration.range,
        );
      }
      await this.#validate(provider, config, subject);
      checkReply(await provider.configure(config, this.walk.options.allowDeferral), subject, problems.report);
    });
  }

  /** A process is not asked again about known settings that it accepted without remark. */
  async #validate(provider: Provider, config: Value, subject: DiagnosticSubject): Promise<void> {
    const { acceptedSettings, problems } = this.walk.session;
    const accepted = acceptedSettings.get(provider) ?? [];
    if (accepted.some((earlier) => identical(earlier, config))) return;
    const { diagnostics } = checkReply(await provider.validateConfig(config), subject, problems.report);
    if (diagnostics.length === 0 && !config.hasUnknown) acceptedSettings.set(provider, [...accepted, config]);
  }

  #subject({ block, address }: ProviderDeclaration, instance: Omit<ProviderInstance, "frame">): DiagnosticSubject {
    const schema = schemaOfProvider(this.walk.session.schemas, address).provider;
    return {
      address: formatProviderConfig(instance.address),
      block: block && { ...block, schema },
      values: [instance.config],
    };
  }
}
