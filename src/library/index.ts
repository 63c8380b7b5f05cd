// Everything that the package exports. It is kept for good: test/library/api-report.txt shows any change.
export {
  type Context,
  defineAction,
  defineFunction,
  defineProvider,
  defineResource,
  defineSource,
  type ProviderDefinition,
  UNKNOWN,
} from "../providers/embedded/define/definition.ts";
export { ProviderError } from "../providers/embedded/define/provider-error.ts";
export { Shapes } from "../providers/embedded/define/shapes.ts";
export { serveProvider } from "../providers/serve/serve.ts";
export { TerraneError } from "./error.ts";
export { evaluateHcl, formatHcl, parseHcl } from "./hcl.ts";
export { openProject } from "./project.ts";
export type * from "./types.ts";
