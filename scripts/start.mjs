// Plans and applies examples/hello, then says what to try next.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const terrane = ["dist/cli.js", "-chdir=examples/hello"];
const shown = `node ${terrane.join(" ")}`;

console.log(`$ ${shown} apply -auto-approve\n`);
const { status } = spawnSync(process.execPath, [...terrane, "apply", "-auto-approve"], { cwd: root, stdio: "inherit" });
if (status !== 0) process.exit(1);

console.log(`
From examples/hello/main.tf, Terrane chose a name and wrote a greeting to examples/hello/greeting.txt.
It keeps track of both in examples/hello/terraform.tfstate.

Try next:
  ${shown} plan -var greeting=Goodbye    see what a change would do
  ${shown} apply                         edit greeting.txt first, and have it put right
  ${shown} destroy                       remove what was made

To have the command "terrane" everywhere: npm install --global .`);
