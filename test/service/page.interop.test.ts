import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { terraneCommand } from "../rig/project.ts";
import { startPostgres } from "../rig/servers/postgres.mjs";
import { GatedApply } from "./configurations.ts";
import { ADMIN, Service } from "./rig.mjs";

const MARKUP = "<img src=x onerror=alert(1)>";

test("a plan is read, approved, followed, rolled back and canceled in a browser", async () => {
  const service = await Service.start(terraneCommand(), { env: { TERRANE_DATABASE_URL: (await startPostgres()).url } });
  const gate = new GatedApply();
  const main = `${gate.main}variable "text" {}\noutput "text" { value = var.text }`;
  await service.deploy("shop", main, { variables: { text: MARKUP } });

  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  onTestFinished(() => browser.close());
  const [page, troubles] = [await browser.newPage(), []];
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const statusIs = (status) => page.locator(`h1 .${status}`).waitFor();
  async function signIn(token) {
    await page.getByLabel("Token").fill(token);
    await press("Sign in");
  }
  await page.goto(service.url);
  await signIn("wrong");
  await page.getByRole("alert").getByText("unknown or revoked").waitFor();
  page.on("console", (message) => troubles.push(message.text()));
  page.on("pageerror", (error) => troubles.push(error.message));
  await signIn(ADMIN);
  await page.getByRole("link", { name: "shop" }).click();
  await page.getByText(MARKUP).waitFor();

  await press("Plan and apply");
  await statusIs("awaiting-approval");
  const plan = page.frameLocator("iframe");
  expect(await plan.locator("h1").textContent()).toContain("3 to add");
  await plan.getByRole("searchbox").fill("third");
  expect(await plan.locator("details:not([hidden]) summary code").allTextContents()).toEqual(["terraform_data.third"]);
  await press("Approve");
  await page.locator("#log").getByText("terraform_data.first: Creation complete").waitFor();
  await statusIs("applying");
  gate.open();
  await statusIs("succeeded");

  await page.getByRole("link", { name: "shop" }).click();
  await page.getByText("3 added, 0 changed").click();
  await page.getByText(`output.text = "${MARKUP}"`).waitFor();
  await press("Plan a rollback");
  await page.frameLocator("iframe").getByText("No changes").waitFor();
  await page.getByRole("link", { name: "shop" }).click();
  await press("Plan a destroy");
  await statusIs("awaiting-approval");
  await press("Cancel");
  await statusIs("canceled");
  expect(await service.resourcesOf("shop")).toHaveLength(3);
  expect(troubles).toEqual([]);
});
