// The ways to get Terrane, each from a fresh repository that holds the files of the working tree.
import { cpSync, existsSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { checkLibraryExamples } from "../library/examples.ts";
import { Folder, filesIn } from "../rig/folder.mjs";
import { plainEnv, run } from "../rig/job.mjs";
import { ROOT } from "../rig/project.ts";
import { startRegistry, unpinnedLock } from "./registry.ts";

const repository = new Folder();
const clone = new Folder();
let env;

const git = (args, cwd) => run(["git", ...args.split(" ")], { cwd });
const npm = (args, cwd) => run(["npm", ...args], { cwd, env });

beforeAll(async () => {
  const tracked = (await git("ls-files -z --cached --others --exclude-standard", ROOT)).split("\0").filter(Boolean);
  for (const name of tracked.filter((file) => existsSync(path.join(ROOT, file))))
    cpSync(path.join(ROOT, name), repository.at(name));
  repository.write({ "package-lock.json": JSON.stringify(unpinnedLock()) });
  for (const args of ["init -q", "add -A", "-c user.name=test -c user.email=test@example.invalid commit -qm all"]) {
    await git(args, repository.dir);
  }
  await run(["git", "clone", "-q", repository.dir, clone.dir]);

  const home = new Folder();
  const inherited = Object.entries(plainEnv()).filter(([name]) => !/^npm_/i.test(name));
  env = {
    ...Object.fromEntries(inherited),
    // Without the checkout's own programs, which `npm run` adds.
    PATH: process.env.PATH.split(path.delimiter)
      .filter((folder) => !folder.includes("node_modules"))
      .join(path.delimiter),
    HOME: home.dir,
    npm_config_registry: await startRegistry(),
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
    // No headers, so optional native add-ons fail to build, as on a machine with no compiler.
    npm_config_nodedir: home.dir,
  };
});

test("npm start sets up a fresh clone and applies the example, and its suggestions work", async () => {
  const suggestions = (await npm(["start"], clone.dir)).match(/(?<=^ {2})node( \S+)+/gm);
  expect(clone.read("examples/hello/greeting.txt")).toMatch(/^Hello, /);
  expect(await git("status --short", clone.dir)).toBe("");
  for (const command of suggestions) await run(command.split(" "), { cwd: clone.dir, env, stdin: "yes\n" });
  expect(clone.exists("examples/hello/greeting.txt")).toBe(false);
});

const SOURCES = {
  "a tarball": async () => clone.at((await npm(["pack", "--silent"], clone.dir)).trim()),
  git: () => `git+file://${repository.dir}`,
};
const SCOPES = {
  "in a project": { flags: [], bin: "node_modules/.bin/terrane", home: "node_modules/terrane" },
  globally: { flags: ["--global"], bin: "bin/terrane", home: "lib/node_modules/terrane" },
};

// The bundle reaches its dependencies through `require`, which not every ES module allows. The loader's errors have a
// code; a package's own complaints, such as of a polyfill that must come first, do not.
const LOAD_DEPENDENCIES = `for (const name in require("./package.json").dependencies) {
  try { require(name); } catch (error) { if (error.code) throw error; }
}`;

for (const [origin, source] of Object.entries(SOURCES)) {
  for (const [scope, { flags, bin, home }] of Object.entries(SCOPES)) {
    test(`installed from ${origin} ${scope}, it applies a configuration`, async () => {
      const target = new Folder({ "package.json": "{}" });
      await npm(["install", ...flags, `--prefix=${target.dir}`, await source()], target.dir);
      await run([process.execPath, "--input-type=commonjs", "--eval", LOAD_DEPENDENCIES], {
        cwd: target.at(home),
        env,
      });

      const work = new Folder(filesIn(repository.at("examples/hello")));
      await run([target.at(bin), "apply", "-auto-approve"], { cwd: work.dir, env });
      expect(work.read("greeting.txt")).toMatch(/^Hello, \w+-\w+!\n$/);
      if (flags.length === 0) await checkLibraryExamples(target, env);
      target.remove();
    });
  }
}
