import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { project } from "../rig/project.ts";

const RANDOM = 'provider "random" {}\n';

test.each([
  ["crds random_id", `${RANDOM}resource "random_id" "a" {}\n`, /Block out of place/],
  ["crds random_id", `${RANDOM}terraform {\n  backend "local" {}\n}\n`, /would\s+have\s+no\s+effect/],
  ["manifests", "", /No providers/],
  ["crds random_pett", RANDOM, /random_pet"/],
  ["manifests -namespace=a/b", RANDOM, /Invalid value for -namespace/],
  ["run -resync=0", RANDOM, /from 1s to 500h/],
  ["run -listen=8080", RANDOM, /Invalid value for -listen/],
  ["run", RANDOM, /No cluster/],
])("controller %s is refused (%#)", async (args, text, message) => {
  const p = project({ "main.tf": text, kubeconfig: '{"apiVersion":"v1","kind":"Config"}' });
  const { stderr } = await p.terrane.fails(`controller ${args}`, { KUBECONFIG: p.at("kubeconfig") });
  expect(stderr).toMatch(message);
});

test("the Deployment runs the controller as the account that the roles are bound to", async () => {
  const { stdout } = await project({ "main.tf": RANDOM }).terrane.ok("controller manifests -name=c -image=i:1");
  const objects = parseAllDocuments(stdout).map((document) => document.toJS());
  expect(objects.flatMap(({ subjects = [] }) => subjects.map(({ name }) => name))).toEqual(["c", "c"]);
  expect(objects.at(-1).spec.template.spec).toMatchObject({
    serviceAccountName: "c",
    containers: [{ image: "i:1", args: ["controller", "run", "-name=c", "-listen=:8080"] }],
  });
});
