import { fileURLToPath } from "node:url";
import { filesIn } from "../rig/folder.mjs";

/** Two colleagues' copies of one fixture: Terrane stands in ours/ and OpenTofu in theirs/. `edit` changes both. */
export function twoCheckouts(project, fixture) {
  function edit(files) {
    for (const [name, content] of Object.entries(files))
      project.write({ [`ours/${name}`]: content, [`theirs/${name}`]: content });
  }
  edit(filesIn(fileURLToPath(new URL(`fixtures/${fixture}`, import.meta.url))));
  return { ours: project.terrane.in(project.at("ours")), theirs: project.tofu.in(project.at("theirs")), edit };
}
