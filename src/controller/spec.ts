// An object's spec besides its values: as the cluster is told of it, and as the controller reads it.
import * as z from "zod/mini";
import { fail } from "../diagnostics/diagnostic.ts";
import type { OpenApi } from "./open-api.ts";

const text = (description: string) => ({ type: "string", description });
const flag = (description: string) => ({ type: "boolean", description });

export const SPEC_FIELDS: Readonly<Record<string, OpenApi>> = {
  refs: {
    type: "object",
    description:
      "Arguments that come from another object's attribute or from a Secret's key, in this namespace. " +
      'Each is named by its path, such as network, rule[0].port or labels["team"].',
    additionalProperties: {
      type: "object",
      required: ["kind", "name"],
      properties: {
        kind: text("The other object's kind, or Secret."),
        group: text("The other object's API group. Needed only where several providers have its kind."),
        name: text("The name of the other object or the Secret."),
        attribute: text("The path of the other object's attribute, such as id."),
        key: text("The Secret's key."),
      },
    },
  },
  provider: text("The alias of the provider block to use."),
  importId: text("Adopt the existing resource with this id, instead of creating one."),
  deletionPolicy: {
    ...text("Whether deleting this object deletes the resource, which is the default, or abandons it."),
    enum: ["delete", "abandon"],
  },
  ignoreChanges: {
    type: "array",
    description: "The paths of arguments that are set on creation, and left alone afterwards.",
    items: { type: "string" },
  },
  paused: flag("Leave the resource alone, even if this object is deleted."),
  allowReplace: flag("Delete the resource and create it anew when a change needs that."),
};

const optionalText = z.optional(z.string());

const Ref = z.object({
  kind: z.string(),
  group: optionalText,
  name: z.string(),
  attribute: optionalText,
  key: optionalText,
});

const Spec = z.object({
  refs: z.optional(z.record(z.string(), Ref)),
  provider: optionalText,
  importId: optionalText,
  deletionPolicy: z.optional(z.enum(["delete", "abandon"])),
  ignoreChanges: z.optional(z.array(z.string())),
  paused: z.optional(z.boolean()),
  allowReplace: z.optional(z.boolean()),
});

export type Ref = z.infer<typeof Ref>;
export type Spec = z.infer<typeof Spec>;

export function readSpec(spec: unknown): Spec {
  const { data, error } = Spec.safeParse(spec ?? {});
  if (data) return data;
  const field = ["spec", ...error.issues[0]!.path].join(".");
  return fail("Invalid spec", `${field} is not valid. Install the definition that "terrane controller crds" prints.`);
}
