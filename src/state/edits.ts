// What the commands that edit a state by hand do to it.
import { formatProvider, isDefaultHost, type ProviderAddress, providerId } from "../addresses/provider.ts";
import { formatObject, type ObjectAddress } from "../addresses/resource.ts";
import type { State, StoredObject } from "./model.ts";

export function withoutObjects(state: State, addresses: readonly ObjectAddress[]): State {
  const objects = new Map(state.objects);
  for (const address of addresses) objects.delete(formatObject(address));
  return { ...state, objects };
}

/** Adds the objects, in place of any at the same addresses. */
export function withObjects(state: State, added: readonly StoredObject[]): State {
  const objects = new Map(state.objects);
  for (const stored of added) objects.set(formatObject(stored.address), stored);
  return { ...state, objects };
}

/** A short name stands for the provider on either default registry. */
export function usesProvider({ provider: { provider } }: StoredObject, wanted: ProviderAddress): boolean {
  return wanted.host === undefined
    ? providerId(provider) === providerId(wanted)
    : formatProvider(provider) === formatProvider(wanted);
}

/** A short name takes the default registry that the state names already. */
export function hostedAsInState(state: State, provider: ProviderAddress): ProviderAddress {
  const hosts = Array.from(state.objects.values(), (stored) => stored.provider.provider.host);
  return { ...provider, host: provider.host ?? hosts.find(isDefaultHost) };
}
