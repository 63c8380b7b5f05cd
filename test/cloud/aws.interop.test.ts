// The real aws provider against moto: create, update, replace and destroy, with a peer reading the same state.
// The steps build on each other, so read the first failure first.
import assert from "node:assert/strict";
import { test } from "vitest";
import { resolveToLoopback } from "../rig/hosts.mjs";
import { project } from "../rig/project.ts";
import { startMoto } from "../rig/servers/moto.mjs";
import { twoCheckouts } from "./checkouts.ts";

const moto = await startMoto();
// Bucket tags go through S3 Control, which puts the account id in front of the endpoint's host name.
resolveToLoopback("123456789012.localhost");
const p = project({}, { ...moto.env, AWS_ENDPOINT_URL_S3_CONTROL: moto.url.replace("127.0.0.1", "localhost") });
const { ours, theirs, edit } = twoCheckouts(p, "aws");

const BUCKET = "acme-reports-123456789012";
const ask = async (service, parameters) =>
  (
    await moto.call(service, "/", {
      method: "POST",
      body: new URLSearchParams({ Version: service === "ec2" ? "2016-11-15" : "2010-05-08", ...parameters }),
    })
  ).text();
const values = (xml, tag) => [...xml.matchAll(new RegExp(`<${tag}>([^<]*)<`, "g"))].map((m) => m[1]).sort();
const tagged = (Action, team) => ask("ec2", { Action, "Filter.1.Name": "tag:Team", "Filter.1.Value.1": team });

/** What exists in the account, by moto's word. */
async function account(team) {
  return {
    vpcs: values(await tagged("DescribeVpcs", team), "vpcId").length,
    subnets: values(await tagged("DescribeSubnets", team), "cidrBlock"),
    ports: values(await tagged("DescribeSecurityGroups", team), "fromPort"),
    buckets: values(await (await moto.call("s3", "/")).text(), "Name"),
    roles: values(await ask("iam", { Action: "ListRoles" }), "RoleName"),
  };
}
const CREATED = {
  vpcs: 1,
  subnets: ["10.20.1.0/24", "10.20.2.0/24"],
  ports: ["443"],
  buckets: [BUCKET],
  roles: ["app"],
};
const UPDATED = { ...CREATED, subnets: ["10.20.1.0/24", "10.20.3.0/24", "10.20.9.0/24"], ports: ["443", "8080"] };
const holds = async (team, expected) => assert.deepEqual(await account(team), expected);

test("init, then plan -out proposes seven resources and defers the policy document", async () => {
  await ours.ok("init");
  const plan = await ours.plan();
  assert.deepEqual(Object.values(plan.actions), Array(7).fill("create"));
  assert.deepEqual(
    plan.resource_changes.filter((c) => c.mode === "data").map((c) => [c.name, ...c.change.actions]),
    [["read_reports", "read"]],
  );
});

test("apply of the saved plan creates them", async () => {
  await ours.ok("apply tfplan");
  await holds("orders", CREATED);
  assert(
    decodeURIComponent(
      await ask("iam", { Action: "GetRolePolicy", RoleName: "app", PolicyName: "read-reports" }),
    ).includes(`${BUCKET}/*`),
  );
  assert.deepEqual(
    [(await ours.ok("output -raw vpc_id")).stdout],
    values(await tagged("DescribeVpcs", "orders"), "vpcId"),
  );
});

test("a second plan is empty", async () => {
  await holds("orders", CREATED);
  await ours.planIsEmpty();
});

test("an edit updates in place, replaces one subnet and adds another", async () => {
  edit({
    "terraform.tfvars":
      'team = "payments"\nbucket_tags = { Kind = "reports" }\nports = [443, 8080]\nsubnets = { a = 1, b = 9, c = 3 }\n',
  });
  const { actions } = await ours.plan();
  delete actions["aws_iam_role_policy.read_reports"]; // it only follows the deferred document
  assert.deepEqual(actions, {
    "aws_vpc.main": "update",
    "aws_security_group.web": "update",
    "aws_s3_bucket.reports": "update",
    "aws_iam_role.app": "update",
    'aws_subnet.zone["a"]': "update",
    'aws_subnet.zone["b"]': "delete,create",
    'aws_subnet.zone["c"]': "create",
  });
  await ours.ok("apply tfplan");
  await holds("payments", UPDATED);
});

test("the peer plans nothing on Terrane's state", async () => {
  await holds("payments", UPDATED);
  await theirs.ok("init");
  await theirs.planIsEmpty();
});

test("destroy removes everything", async () => {
  await holds("payments", UPDATED);
  await ours.ok("destroy -auto-approve");
  await holds("payments", { vpcs: 0, subnets: [], ports: [], buckets: [], roles: [] });
  assert.deepEqual(JSON.parse(p.read("terraform.tfstate")).resources, []);
});
