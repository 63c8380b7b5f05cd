import { expect, test } from "vitest";
import { formatModuleSource, isRecordOf, parseModuleSource, withoutSecrets } from "./source.ts";

test.each([
  ["acme/vpc/aws//modules/a/", "default.test/acme/vpc/aws//modules/a"],
  ["Registry.test:443/Acme/vpc/aws", "registry.test/Acme/vpc/aws"],
  ["github.com/acme/vpc/aws", "git::https://github.com/acme/vpc.git//aws"],
  ["github.com/acme/vpc.git//a?ref=v1&depth=1", "git::https://github.com/acme/vpc.git//a?ref=v1&depth=1"],
  ["bitbucket.org/acme/vpc?ref=v1", "git::https://bitbucket.org/acme/vpc.git?ref=v1"],
  ["git@host.test:vpc.git?ref=a/b&depth=1", "git::ssh://git@host.test/vpc.git?depth=1&ref=a%2Fb"],
  ["git::me@host.test:vpc.git//a?ref=v1", "git::ssh://me@host.test/vpc.git//a?ref=v1"],
  ["https://a.test/b.zip?next=https://c.test", "https://a.test/b.zip?next=https://c.test"],
  ["my.bucket.s3-eu-west-1.amazonaws.com/a.zip", "s3::https://s3-eu-west-1.amazonaws.com/my.bucket/a.zip"],
  ["s3.amazonaws.com/bucket/a.zip", "s3::https://s3.amazonaws.com/bucket/a.zip"],
  ["www.googleapis.com/storage/v1/bucket/a.zip", "gcs::https://www.googleapis.com/storage/v1/bucket/a.zip"],
])("%s is recorded as %s", (source, recorded) => {
  expect(formatModuleSource(parseModuleSource(source), "default.test")).toBe(recorded);
});

test("a folder without its dot gets a hint", () => {
  expect(() => parseModuleSource("modules/vpc")).toThrow('"./modules/vpc"');
});

test("the two default registries count as one, and no other does", () => {
  const hosts = ["registry.terraform.io", "registry.opentofu.org", "other.test"];
  expect(hosts.map((host) => isRecordOf(`${host}/a/b/c`, parseModuleSource("a/b/c")))).toEqual([true, true, false]);
});

test.each([
  ["git::https://me:p@ss@a.test/b?ref=v1&sshkey=abc", "git::https://***@a.test/b?ref=v1&sshkey=***"],
  ["git::ssh://git@a.test/b", "git::ssh://git@a.test/b"],
])("%s is shown as %s", (source, shown) => {
  expect(withoutSecrets(source)).toBe(shown);
});
