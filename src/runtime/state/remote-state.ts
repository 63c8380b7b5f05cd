// What `terraform_remote_state` reads.
import { DEFAULT_WORKSPACE } from "../../backends/backend.ts";
import { DiagnosticError, diagnosticsOf } from "../../diagnostics/diagnostic.ts";
import { ProviderError } from "../../providers/embedded/define/provider-error.ts";
import type { State } from "../../state/model.ts";
import { storedEchoes } from "../../state/secrets.ts";
import { isMapping, Values } from "../../values/construct.ts";
import { ConversionError } from "../../values/convert.ts";
import { mapEntries } from "../../values/key-order.ts";
import { mark, markLike, unmarkDeep } from "../../values/marks.ts";
import { formatPath, valueAt } from "../../values/path.ts";
import { Redactor } from "../../values/redactor.ts";
import { coerce } from "../../values/schema-values.ts";
import { type MappingValue, REMOTE, SENSITIVE, type Value } from "../../values/value.ts";
import type { Project } from "../project.ts";
import { type BackendSettings, loadBackendType } from "./backend-settings.ts";
import { Connection } from "./connection.ts";
import { type Encryption, loadEncryption } from "./encryption.ts";
import { stateIdentity } from "./identity.ts";
import { type RootOptions, rootOf } from "./root.ts";
import { Store } from "../../store/store.ts";
import { validWorkspace } from "./workspace.ts";

/** The reader takes the data source's arguments, and its formatted address, which chooses the keys. */
export function remoteStateReader(project: Project, options: RootOptions = {}) {
  let encryption: Promise<Encryption> | undefined;
  return async (source: Value, address?: string): Promise<ReadonlyMap<string, Value>> => {
    const moved = await project.movedState?.(source);
    const { settings, workspace } = await placeNamedBy(moved?.source ?? source);
    encryption ??= loadEncryption(project, rootOf(project, options));
    await using connection = await Connection.open(project, settings, (await encryption).remoteState(address));
    await using store = await Store.open(connection.site(workspace, "read"), { readOnly: true, snapshotOnly: true });
    if (store.exists) return markedOutputs(store.state, moved?.sensitiveOutputs);
    throw new ProviderError(
      "There is no such remote state",
      `Nothing is stored at ${store.site.slot.location}. Check "config" and "workspace", or apply that configuration first.`,
      "workspace",
    );
  };
}

/** Undefined if the arguments are at fault, which reading that state then reports. */
export async function identityOfSource(project: Project, source: Value): Promise<string | undefined> {
  try {
    const { settings, workspace } = await placeNamedBy((await project.movedState?.(source))?.source ?? source);
    return await stateIdentity(project, settings, workspace);
  } catch (caught) {
    if (caught instanceof ProviderError || caught instanceof DiagnosticError) return undefined;
    throw caught;
  }
}

async function placeNamedBy(source: Value): Promise<{ settings: BackendSettings; workspace: string }> {
  const text = (name: string) => {
    const value = valueAt(source, [name]);
    return value?.kind === "string" ? value.value : undefined;
  };
  return {
    settings: await settingsOf(text("backend") ?? "", valueAt(source, ["config"])),
    workspace: validWorkspace(text("workspace") ?? DEFAULT_WORKSPACE, "terraform_remote_state"),
  };
}

export function markedOutputs(state: State, alsoSensitive: readonly string[] = []): ReadonlyMap<string, Value> {
  const echoes = new Redactor(storedEchoes(state.objects.values()));
  return mapEntries(state.outputs, ({ value, sensitive }, name) =>
    sensitive || alsoSensitive.includes(name)
      ? mark(value, REMOTE)
      : markLike(value, echoes.value(value), SENSITIVE, REMOTE),
  );
}

async function settingsOf(type: string, given: Value | undefined): Promise<BackendSettings> {
  const { schema } = await loadBackendType(type).catch((caught) => {
    const { summary, detail } = diagnosticsOf(caught)[0]!;
    throw new ProviderError(summary, detail, "backend");
  });
  try {
    const object = given && isMapping(given) ? unmarkDeep(given) : Values.object(new Map());
    return { type, config: coerce(object, schema) as MappingValue };
  } catch (caught) {
    if (!(caught instanceof ConversionError)) throw caught;
    const detail = `config${formatPath(caught.path)} does not suit the "${type}" backend: ${caught.message}.`;
    throw new ProviderError("Invalid backend settings", detail, "config");
  }
}
