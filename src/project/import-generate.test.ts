import { expect, test } from "vitest";
import { project } from "../../test/rig/project.ts";
import { defineProvider, defineResource, ProviderError, Shapes } from "../library/index.ts";
import { importGenerating } from "./import-generate.ts";
import { plan } from "./plan.ts";

const text = { shape: Shapes.string, optional: true };

function open(real) {
  const server = defineResource({
    attributes: {
      id: { shape: Shapes.string, computed: true, stable: true },
      name: { shape: Shapes.string, required: true },
      tier: { shape: Shapes.string, default: "standard" },
      size: { shape: Shapes.number, default: 1 },
      zone: { ...text, computed: true, stable: true },
      zone_id: { ...text, computed: true, stable: true },
      password: { ...text, sensitive: true },
    },
    validate({ zone, zone_id, name }) {
      if (zone !== null && zone_id !== null) throw new ProviderError("Conflict", "Set zone or zone_id.");
      if (name === "?") throw new ProviderError("Invalid name", "Use letters.");
    },
    create: () => ({}),
    import: (id) => ({ id, name: "web", tier: "standard", size: 1, ...real }),
  });
  const folder = project({ "main.tf": "" });
  const providers = new Map([["hashicorp/toy", defineProvider({ resources: { toy_server: server } })]]);
  return { folder, library: folder.library({ providers }) };
}

const OPTIONS = { address: "toy_server.web", id: "s-1" };

test("the block has no default, no conflict and no secret, and the plan is empty", async () => {
  const { folder, library } = open({ size: 3, zone: "a", zone_id: "z-1", password: "c4n4ry" });
  expect(await importGenerating(library, OPTIONS)).toMatchObject({ remarks: [], variables: ["web_password"] });
  expect(folder.read("toy_server.web.tf")).toBe(`resource "toy_server" "web" {
  name     = "web"
  password = var.web_password
  size     = 3
  zone_id  = "z-1"
}

variable "web_password" {
  sensitive = true
}
`);
  expect((await plan(library, { variableFlags: [{ kind: "var", text: "web_password=c4n4ry" }] })).applyable).toBe(
    false,
  );
});

test("what cannot be mended is said", async () => {
  expect((await importGenerating(open({ name: "?" }).library, OPTIONS)).remarks).toEqual(["Invalid name"]);
});

test("no file is overwritten", async () => {
  const { folder, library } = open({});
  folder.write({ "toy_server.web.tf": "# mine" });
  await expect(importGenerating(library, OPTIONS)).rejects.toThrow(/not overwritten/);
  expect([folder.read("toy_server.web.tf"), folder.exists("terraform.tfstate")]).toEqual(["# mine", false]);
});
