import { fail } from "../../diagnostics/diagnostic.ts";
import { type AuditEntry, ROLES, type Token } from "../../service/model.ts";
import { defineCommand, flag } from "../command.ts";
import { connect, listCommand, pathOf, WHERE } from "./connect.ts";

export const create = defineCommand({
  args: ["NAME"],
  description: `Makes a token and prints it, which cannot be done again. The audit log shows it by this name.${WHERE}`,
  flags: {
    role: flag.choice("role", ROLES, "What it may do. Required."),
    deployments: flag.list("deployment", "NAME", "Keep it to this deployment. May be repeated."),
  },
  view: () => "data",

  async run(context) {
    const { role, deployments } = context.flags;
    const { token } = await connect(context).json<{ token: string }>("POST", "/tokens", {
      name: context.args[0],
      role: role ?? fail("Missing flag -role", `Give one of ${ROLES.join(", ")}.`),
      deployments: deployments.length > 0 ? deployments : undefined,
    });
    context.stdout.write(`${token}\n`);
    return 0;
  },
});

export const list = listCommand<Token>({
  description: "Lists the tokens.",
  path: () => "/tokens",
  columns: {
    ID: ({ id }) => id,
    NAME: ({ name }) => name,
    ROLE: ({ role }) => role,
    DEPLOYMENTS: ({ deployments }) => deployments?.join(", ") ?? "(all)",
    REVOKED: ({ revokedAt }) => revokedAt,
  },
});

export const revoke = defineCommand({
  args: ["ID"],
  description: `Revokes a token, by the ID that "terrane remote token list" shows.${WHERE}`,
  flags: {},

  async run(context) {
    await connect(context).bytes("DELETE", pathOf("tokens", context));
    context.stdout.write(`Revoked token ${context.args[0]}.\n`);
    return 0;
  },
});

export const audit = listCommand<AuditEntry>({
  description: "Shows who did what, newest first.",
  path: () => "/audit",
  columns: {
    AT: ({ at }) => at,
    WHO: ({ who }) => who,
    ACTION: ({ action }) => action,
    SUBJECT: ({ subject }) => subject,
  },
});
