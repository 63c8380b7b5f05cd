import { expect, test } from "vitest";
import { isLocalSource, problemWith } from "./source.ts";

test.each([
  ["https://example.test/a/b.git", false],
  ["ssh://git@example.test:2222/a/b.git", false],
  ["git@example.test:a/b.git", false],
  ["git://example.test/a", false],
  ["file:///srv/a", true],
  ["/srv/a", true],
])("%s is a source", (git, isLocal) => {
  expect([problemWith({ git, ref: "release/1.2", dir: "envs/dev" }), isLocalSource(git)]).toEqual([undefined, isLocal]);
});

test.each([
  [{ git: "ext::a" }, /source\.git/],
  [{ git: "--bare" }, /source\.git/],
  [{ git: "../a" }, /source\.git/],
  [{ git: "FILE:///srv/a" }, /source\.git/],
  [{ git: "https://example.test/a?ref=b" }, /no query/],
  [{ git: "https://token@example.test/a" }, /credentials/],
  [{ git: "ssh://git:password@example.test/a" }, /credentials/],
  [{ ref: "--orphan" }, /source\.ref/],
  [{ ref: "a\nb" }, /control/],
  [{ dir: "/etc" }, /source\.dir/],
  [{ dir: "a/../.." }, /source\.dir/],
])("%j is refused", (part, message) => {
  expect(problemWith({ git: "https://example.test/a", ...part })).toMatch(message);
});
