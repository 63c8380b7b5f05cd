import { runFromTicket } from "../../service/run/main.ts";
import { defineCommand } from "../command.ts";

export const serviceRun = defineCommand({
  description: "Performs the run that a worker names on the standard input.",
  flags: {},
  view: () => "data",

  async run({ project, terminal }) {
    await runFromTicket(terminal.streams.stdin, project);
    return 0;
  },
});
