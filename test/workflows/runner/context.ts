// What the steps of one scenario share: the folder, the environment, the masks and the last command's output.
import fs from "node:fs";
import path from "node:path";
import { Folder } from "../../rig/folder.mjs";
import { plainEnv, start } from "../../rig/job.mjs";
import { diagnosticFacts, merge, prefixed, stateFacts } from "./facts.ts";
import { Masker } from "./mask.ts";

// Provisioners call "mark WORDS". The pause makes operations overlap unless something orders them.
const MARK = 'echo "begin $*" >>"$MARK_LOG"; sleep 0.15; echo "end $*" >>"$MARK_LOG"';

const shellQuote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

function findStateFiles(folder) {
  return fs
    .readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => {
      const file = path.join(folder, entry.name);
      if (entry.name.startsWith(".")) return [];
      if (entry.isDirectory()) return findStateFiles(file);
      return entry.name.endsWith(".tfstate") ? [file] : [];
    })
    .sort();
}

export class Context {
  root = new Folder();
  work = this.root.at("work");
  cwd = this.work;
  secrets = [];
  states = new Map();
  events = [];
  /** Everything that the latest command wrote. */
  printed = "";

  /** `engine` is the command line under test, and `reference` the peer that takes the steps so marked. */
  constructor(scenario, { engine, reference, env }) {
    Object.assign(this, { scenario, engine, reference });
    for (const folder of ["work", "home", "bin"]) fs.mkdirSync(this.root.at(folder));
    const programs = { mark: MARK, engine: `exec ${engine.map(shellQuote).join(" ")} "$@"` };
    for (const [name, script] of Object.entries(programs)) {
      fs.writeFileSync(this.root.at(`bin/${name}`), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    }
    this.env = {
      ...plainEnv(),
      PATH: this.root.at("bin") + path.delimiter + process.env.PATH,
      HOME: this.root.at("home"),
      MARK_LOG: this.root.at("marks.log"),
      LC_ALL: "C",
      GIT_AUTHOR_NAME: "test",
      GIT_AUTHOR_EMAIL: "test@example.invalid",
      GIT_COMMITTER_NAME: "test",
      GIT_COMMITTER_EMAIL: "test@example.invalid",
      ...env,
    };
    this.masker = new Masker(scenario.source, this.root.dir);
    this.useRevision("1");
  }

  at(name) {
    return path.resolve(this.cwd, name);
  }

  read(name) {
    return this.root.read(this.at(name));
  }

  write(name, content) {
    this.root.write({ [this.at(name)]: content });
  }

  useRevision(wanted) {
    const files = this.scenario.files.filter(({ revision }) => revision === wanted);
    if (files.length === 0 && wanted !== "1") throw new Error(`the scenario has no files marked @${wanted}`);
    for (const { name, content } of files) this.write(path.join(this.work, name), content);
  }

  commandLine(step, args) {
    const tool = step.actor === "reference" ? this.reference : step.actor;
    return [...(tool ? [tool] : this.engine), ...args];
  }

  start(command, { env, stdin }) {
    return start(command, { cwd: this.cwd, env: { ...this.env, ...env }, stdin });
  }

  async finish(command, step) {
    const { code, stdout, output } = await this.start(command, step).done;
    this.last = { command, output };
    return { exit: code, stdout, output };
  }

  // `exposes` marks the commands that print secrets by design.
  async run(step, args, { exposes = false } = {}) {
    const result = await this.finish(this.commandLine(step, args), step);
    if (!exposes) this.printed = result.output;
    const leaked = !exposes && this.secrets.find((secret) => this.printed.includes(secret));
    if (leaked) throw new Error(`the output shows the secret ${leaked}`);
    return result;
  }

  // Runs a command that prints one JSON document; returns its exit code and the document's facts.
  async runJson(step, args, toFacts) {
    const { exit, stdout } = await this.run(step, args, { exposes: true });
    return { exit, ...(exit === 0 && toFacts(JSON.parse(stdout))) };
  }

  // Runs a command that prints a -json event stream; returns its exit code and diagnostics.
  async runStream(step, args) {
    const { exit, stdout } = await this.run(step, args);
    const lines = stdout.split("\n").filter((line) => (exit === 1 ? line.startsWith("{") : line.trim()));
    this.events = lines.map((line) => JSON.parse(line));
    this.diagnostics = this.events.flatMap((event) => event.diagnostic ?? []);
    return { exit, ...diagnosticFacts(this.diagnostics) };
  }

  // The facts of every *.tfstate file in the scenario's folder. An empty state equals no state.
  stateFacts() {
    return merge(
      findStateFiles(this.work).map((file) => {
        const name = path.relative(this.work, file);
        const state = JSON.parse(this.read(file) || "{}");
        const facts = stateFacts(state);
        if (Object.keys(facts).length === 0) return {};
        const content = JSON.stringify([...this.masker.facts(facts)]);
        const previous = this.states.get(name);
        this.states.set(name, { content, serial: state.serial, lineage: state.lineage });
        const header = { version: state.version };
        if (previous) header.lineage = state.lineage === previous.lineage ? "kept" : "new";
        if (header.lineage === "kept" && previous.content !== content) {
          header.serial = state.serial > previous.serial ? "grew" : "did not grow";
        }
        return prefixed(name === "terraform.tfstate" ? "state" : `state(${name})`, { file: header, ...facts });
      }),
    );
  }
}
