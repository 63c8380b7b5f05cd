import type { ProviderFactory } from "../provider.ts";
import { builtInFunctions } from "./built-in/functions.ts";
import { type RemoteStateReader, remoteState } from "./built-in/remote-state.ts";
import { terraformData } from "./built-in/terraform-data.ts";
import { defineProvider } from "./define/definition.ts";
import { definedFactory } from "./define/provider.ts";

/** terraform.io/builtin/terraform. */
export function builtInProvider({ readRemoteState }: { readonly readRemoteState: RemoteStateReader }): ProviderFactory {
  const provider = defineProvider({
    configure: () => readRemoteState,
    resources: { terraform_data: terraformData },
    dataSources: { terraform_remote_state: remoteState },
    functions: builtInFunctions(),
  });
  return definedFactory(provider);
}
