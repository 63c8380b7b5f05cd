import { describe, test } from "vitest";
import { project } from "../rig/project.ts";
import { SHAPES } from "./shapes.ts";

/** The changes of a plan, without the prose around them. */
function changesIn(text) {
  // OpenTofu does not indent what is in a forgotten object.
  const forgotten = /^ {2}\. resource[^]*?^ *\}$/gm;
  const lines = text
    .replaceAll("OpenTofu", "Terrane")
    .replace(forgotten, (block) => block.replace(/^ */gm, "  "))
    .split("\n");
  const start = lines.findIndex((line) => /^( {2}# |Changes to Outputs)/.test(line));
  const end = lines.findIndex((line, index) => index > start && /^(?!Plan:|Changes to|[-+]\/[-+] )\S/.test(line));
  return lines
    .slice(start, end < 0 ? undefined : end)
    .join("\n")
    .trimEnd();
}

/** The time, what only Terraform writes, and a list in which Terrane is known to differ. */
const NOT_COMPARED = /^(timestamp|applyable|complete|(after_)?identity(_schema_version)?|relevant_attributes)$/;

function comparable(text) {
  const json = JSON.parse(text.replaceAll("registry.terraform.io", "registry.opentofu.org"), (name, value) =>
    NOT_COMPARED.test(name) ? undefined : value,
  );
  // Without a refresh OpenTofu leaves dependencies stale, and in a replacement it loses the schema's sensitive marks.
  for (const resource of json.prior_state?.values.root_module.resources ?? []) delete resource.depends_on;
  const replaced = (json.resource_changes ?? [])
    .filter(({ change }) => change.actions.length === 2)
    .map(({ address }) => address);
  for (const resource of json.planned_values?.root_module.resources ?? []) {
    if (replaced.includes(resource.address)) delete resource.sensitive_values;
  }
  return json;
}

function pretendedState({ resource_changes }) {
  const resources = resource_changes.map(({ mode, type, name, provider_name, change }) => ({
    mode,
    type,
    name,
    provider: `provider["${provider_name}"]`,
    instances: [{ schema_version: SCHEMA_VERSIONS[type] ?? 0, attributes: { ...change.after, id: "id-1" } }],
  }));
  return JSON.stringify({ version: 4, terraform_version: "1.11.5", serial: 1, lineage: "l", outputs: {}, resources });
}

const SCHEMA_VERSIONS = { aws_security_group: 1, helm_release: 2 };

describe.concurrent("plans and states read as OpenTofu's do", () => {
  test.for(Object.entries(SHAPES))(
    "%s",
    async ([, { files, before, after, flags = "", pretend, causeIsUnmarked }], { expect }) => {
      const p = project({ ...files, "main.tf": before });
      const both = (args) =>
        Promise.all(
          [p.terrane, p.tofu].map(async (tool) => (await tool.ok(args.replaceAll("TOOL", tool.name))).stdout),
        );
      async function comparePlans(flags) {
        const [ours, theirs] = await both(`plan -no-color -refresh=false -lock=false -out=TOOL.plan ${flags}`);
        const plain = (text) => changesIn(causeIsUnmarked ? text.replace(/( # forces| force) replacement/g, "") : text);
        expect.soft(plain(ours)).toBe(plain(theirs));
        const [ourJson, theirJson] = (await both("show -json TOOL.plan")).map(comparable);
        expect.soft(ourJson).toEqual(theirJson);
        return theirJson;
      }

      await p.tofu.ok("init");
      const created = await comparePlans("");
      if (pretend) p.write({ "terraform.tfstate": pretendedState(created) });
      else {
        await p.tofu.ok("apply tofu.plan");
        for (const command of ["show -no-color", "output -no-color", "output -json"]) {
          const [ours, theirs] = await both(command);
          if (!theirs.includes("No outputs found")) expect.soft(ours.trim()).toBe(theirs.trim());
        }
        const [ours, theirs] = (await both("show -json")).map(comparable);
        expect.soft(ours).toEqual(theirs);
        await comparePlans("-destroy");
      }
      p.write({ "main.tf": after });
      await comparePlans(flags);
    },
  );
});
