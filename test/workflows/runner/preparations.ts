// The verbs that prepare the next command.
import fs from "node:fs";
import { serve } from "./server.ts";

export const preparations = {
  // use N: writes the files marked "@N".
  use: (context, { args }) => context.useRevision(args[0]),
  write: (context, { args: [name, ...content] }) => context.write(name, content.map((line) => `${line}\n`).join("")),
  rm: (context, { args }) => args.forEach((name) => fs.rmSync(context.at(name), { recursive: true })),
  cd(context, { args }) {
    context.cwd = context.at(args[0]);
  },

  // edit FILE OLD NEW: replaces every OLD; a blank in OLD matches any run of white space.
  edit(context, { args: [name, old, replacement] }) {
    const pattern = new RegExp(old.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/ +/g, "\\s+"), "g");
    const text = context.read(name) ?? "";
    if (text.search(pattern) < 0) throw new Error(`${name} does not contain ${old}`);
    context.write(
      name,
      text.replace(pattern, () => replacement),
    );
  },

  // secret TEXT...: from here on no command may print it ("show -json", "output -json" and "json" may).
  secret(context, { args }) {
    context.secrets.push(...args);
  },

  // env NAME=VALUE...: for all later commands.
  env(context, { args }) {
    Object.assign(context.env, Object.fromEntries(args.map((pair) => pair.split(/=(.*)/, 2))));
  },

  // mask ATTRIBUTE...: the values of these attributes are random.
  mask: (context, { args }) => args.forEach((name) => context.masker.randomAttributes.add(name)),

  // serve: serves the folder on a loopback port (see server.ts). The address goes into
  // TF_VAR_base_url, and replaces BASE_URL in the scenario's files.
  async serve(context) {
    const url = await serve(context.work);
    context.env.TF_VAR_base_url = url;
    context.masker.literals.set(url, "<base_url>");
    for (const { name, content } of context.scenario.files.filter((file) => file.content.includes("BASE_URL"))) {
      context.write(name, content.replaceAll("BASE_URL", url));
    }
  },
};
