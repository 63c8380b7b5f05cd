// The calls of protocol 6, answered by a defined provider. Those have no private data and no identities.
import { parseJson } from "../../values/json.ts";
import { impliedType } from "../../values/schema-values.ts";
import type { Path, Value } from "../../values/value.ts";
import * as calls from "../plugin/messages.ts";
import type { Decoded, Encodable, Message } from "../plugin/protobuf.ts";
import { decodeValue, encodeValue, type WireValue } from "../plugin/wire-values.ts";
import type { Provider, ProviderSchema, Reply, SchemaKind } from "../provider.ts";
import { encodeSchema } from "./schema.ts";
import type { Handler } from "./server.ts";

const ERROR = 1;

export function handlersOf(provider: Provider, schema: ProviderSchema): ReadonlyMap<string, Handler> {
  const described = encodeSchema(schema);
  const providerType = impliedType(schema.provider);

  function typeOf(kind: SchemaKind, type: string) {
    const resource = schema.resource(kind, type);
    if (!resource) throw new Error(`the provider has no type "${type}"`);
    return impliedType(resource.block);
  }
  const decode = (kind: SchemaKind, type: string, wire: WireValue) => decodeValue(wire, typeOf(kind, type));
  const withValue = (kind: SchemaKind, type: string, reply: Reply & { readonly value: Value }) => {
    return { ...encodeReply(reply), value: encodeValue(reply.value, typeOf(kind, type)) };
  };
  const changeOf = ({ type, prior, next, config }: Omit<Decoded<typeof calls.apply.request>, "identity">) => ({
    prior: { value: decode("managed", type, prior) },
    next: { value: decode("managed", type, next) },
    config: decode("managed", type, config),
  });

  return new Map([
    on(calls.getSchema, async () => described),
    on(calls.getFunctions, async () => described),
    on(calls.getIdentitySchemas, async () => ({})),
    on(calls.validateConfig, async ({ config }) => {
      return encodeReply(await provider.validateConfig(decodeValue(config, providerType)));
    }),
    on(calls.configure, async ({ config }) => encodeReply(await provider.configure(decodeValue(config, providerType)))),
    ...(["managed", "data", "ephemeral", "action"] as const).map((kind) =>
      on(calls.validate[kind], async ({ type, config }) => {
        return encodeReply(await provider.validate(kind, type, decode(kind, type, config)));
      }),
    ),
    on(calls.upgrade, async ({ type, version, stored }) => {
      return withValue("managed", type, await provider.upgrade(type, { version, json: storedJson(stored) }));
    }),
    on(calls.importObjects, async ({ type, id }) => {
      const reply = await provider.import(type, { id });
      const objects = reply.objects.map(({ value }) => ({ type, value: encodeValue(value, typeOf("managed", type)) }));
      return { ...encodeReply(reply), objects };
    }),
    on(calls.read, async ({ type, value }) => {
      return withValue("managed", type, await provider.read(type, { value: decode("managed", type, value) }));
    }),
    on(calls.plan, async (request) => {
      const reply = await provider.plan(request.type, changeOf(request));
      return { ...withValue("managed", request.type, reply), requiresReplace: reply.requiresReplace.map(encodePath) };
    }),
    on(calls.apply, async (request) => {
      return withValue("managed", request.type, await provider.apply(request.type, changeOf(request)));
    }),
    on(calls.readData, async ({ type, config }) => {
      return withValue("data", type, await provider.readData(type, decode("data", type, config)));
    }),
    on(calls.openEphemeral, async ({ type, config }) => {
      return withValue("ephemeral", type, await provider.openEphemeral(type, decode("ephemeral", type, config)));
    }),
    on(calls.closeEphemeral, async ({ type }) => encodeReply(await provider.closeEphemeral(type, undefined))),
    on(calls.planAction, async ({ type, config }) => {
      return encodeReply(await provider.planAction(type, decode("action", type, config)));
    }),
    on(calls.invokeAction, async ({ type, config }, send) => {
      const progress = (text: string) => send({ progress: { text } });
      return { completed: encodeReply(await provider.invokeAction(type, decode("action", type, config), progress)) };
    }),
    on(calls.callFunction, async ({ name, args }) => {
      const signature = schema.functions.get(name);
      if (!signature) return { error: { text: `the provider has no function "${name}"` } };
      const values = signature.params.map(({ type }, i) => decodeValue(args[i], type));
      const reply = await provider.callFunction(name, values);
      if ("error" in reply) return { error: { text: reply.error, argument: reply.argument } };
      return { value: encodeValue(reply.value, signature.returns) };
    }),
    on(calls.stop, () => provider.stop().then(() => ({}))),
  ]);
}

/** `send` is for the replies that come before the last. */
function on<Request, Response>(
  call: { paths: { 6: string }; request: Message<Request, never>; response: Message<unknown, Response> },
  answer: (request: Request, send: (early: Response) => void) => Promise<NoInfer<Response>>,
): [string, Handler] {
  const handler: Handler = async (request, reply) => {
    const send = (response: Response) => reply(call.response.encode(response));
    send(await answer(call.request.decode(request), send));
  };
  return [call.paths[6], handler];
}

function storedJson(stored: { readonly json: Uint8Array } | undefined) {
  return stored?.json.length ? parseJson(new TextDecoder().decode(stored.json)) : undefined;
}

function encodeReply({ diagnostics }: Reply): { readonly diagnostics: Encodable<typeof calls.Diagnostic>[] } {
  return {
    diagnostics: diagnostics.map(({ severity, summary, detail, path }) => {
      return {
        severity: severity === "error" ? ERROR : calls.WARNING,
        summary,
        detail,
        path: path && encodePath(path),
      };
    }),
  };
}

/** A defined provider points only at whole attributes. */
function encodePath([attribute]: Path) {
  return { steps: [{ attribute: String(attribute) }] };
}
