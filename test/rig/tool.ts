import assert from "node:assert/strict";
import { start, tail } from "./job.mjs";

/**
 * Terrane or a peer, standing in one folder. `args` is a list, or a string that is split at spaces. `env` adds to the
 * tool's own variables, and `undefined` removes one.
 */
export class Tool {
  constructor(name, command, dir, env) {
    Object.assign(this, { name, command, dir, env });
  }

  /** The same tool in another folder. */
  in(dir, env) {
    return new Tool(this.name, this.command, dir, { ...this.env, ...env });
  }

  start(args, env, stdin) {
    const words = Array.isArray(args) ? args : args.split(" ").filter(Boolean);
    return start([...this.command, ...words], { cwd: this.dir, env: { ...this.env, ...env }, stdin });
  }

  /** Runs a command that must exit with `code`, and gives { stdout, stderr, output }. */
  async exits(code, args, env, stdin) {
    const result = await this.start(args, env, stdin).done;
    assert(result.code === code, `\`${this.name} ${args}\` exited ${result.code}, not ${code}\n${tail(result.output)}`);
    return result;
  }

  ok(args, env, stdin) {
    return this.exits(0, args, env, stdin);
  }

  fails(args, env, stdin) {
    return this.exits(1, args, env, stdin);
  }

  async json(args, env) {
    return JSON.parse((await this.ok(args, env)).stdout);
  }

  apply(flags = "", env) {
    return this.ok(`apply -auto-approve ${flags}`, env);
  }

  planIsEmpty(flags = "", env) {
    return this.ok(`plan -detailed-exitcode ${flags}`, env);
  }

  /** Saves a plan that must have changes as ./tfplan. Gives its JSON, with `actions`: { address: "delete,create" }. */
  async plan(flags = "", env) {
    await this.exits(2, `plan -detailed-exitcode -out=tfplan ${flags}`, env);
    const plan = await this.json("show -json tfplan", env);
    const changes = (plan.resource_changes ?? []).filter(
      ({ mode, change }) => mode === "managed" && change.actions[0] !== "no-op",
    );
    return {
      ...plan,
      actions: Object.fromEntries(changes.map(({ address, change }) => [address, change.actions.join()])),
    };
  }
}
