import { fail } from "../../diagnostics/diagnostic.ts";
import type { Project } from "../project.ts";

/** Whether the answer is "yes". `flag` gives that answer where nobody can be asked. */
export async function confirm(project: Project, title: string, description: string, flag: string): Promise<boolean> {
  const answer = await project.ask?.({ title, description: `${description}\nOnly "yes" is taken for approval.` });
  if (answer !== undefined) return answer.trim() === "yes";
  return fail("Approval is needed", `${title} Nobody answered, so nothing was changed. To approve, add ${flag}.`);
}
