import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { data, edited } from "./in-process.ts";

let browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim() });
});
afterAll(() => browser.close());

/** `troubles` gathers errors, refusals by the page's policy, and requests for anything else. */
async function pageOf(before, after) {
  const p = await edited(before, after);
  await p.run("plan -out=saved");
  p.write({ "plan.html": (await p.run("show -html saved")).stdout });
  const [page, troubles, url] = [await browser.newPage(), [], pathToFileURL(p.at("plan.html")).href];
  page.on("console", (message) => troubles.push(message.text()));
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("request", (request) => request.url() !== url && troubles.push(request.url()));
  await page.goto(url);
  return { page, troubles, shown: () => page.locator("details:not([hidden]) summary code").allTextContents() };
}

test("destroys come first, and changes can be searched, filtered and folded", async () => {
  const web = (input) => data("web", "count = 2", `input = ${input}`);
  const { page, troubles, shown } = await pageOf(
    web(1) + data("z"),
    `${web("local.id")}locals { id = terraform_data.a.id }\n${data("a", 'input = "Needle"')}`,
  );
  expect(await shown()).toEqual([
    "terraform_data.z",
    "terraform_data.web[0]",
    "terraform_data.web[1]",
    "terraform_data.a",
  ]);
  expect(await page.locator("details[open]").count()).toBe(1);
  expect(await page.locator("path").getAttribute("data-ends")).toBe("terraform_data.a terraform_data.web");

  await page.getByRole("searchbox").fill("needle");
  expect(await shown()).toEqual(["terraform_data.a"]);
  await page.getByRole("searchbox").fill("");
  await page.getByRole("button", { name: "1 to destroy" }).click();
  expect(await shown()).toEqual(["terraform_data.z"]);
  await page.getByRole("button", { name: "1 to destroy" }).click();
  await page.locator("g.change").click();
  expect(await shown()).toEqual(["terraform_data.web[0]", "terraform_data.web[1]"]);
  await page.getByRole("button", { name: "Unfold all" }).click();
  expect(await page.locator("details[open]").count()).toBe(3);

  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).not.toBe(light);
  expect(troubles).toEqual([]);
});

test("users' text stays text", async () => {
  const block = (name) => data(name, `for_each = toset(["'\\"><img src=x>"])`, 'input = "</pre></script>\\n<marquee>"');
  const { page, troubles, shown } = await pageOf(block("a"), block("b"));
  expect((await shown())[0]).toBe(`terraform_data.a["'\\"><img src=x>"]`);
  expect(await page.locator("details pre").first().textContent()).toContain("</pre></script>");
  expect(await page.locator("img, marquee").count()).toBe(0);
  expect(troubles).toEqual([]);
});

test("5,000 changes can be searched, and the graph stays small", async () => {
  const blocks = Array.from({ length: 5000 }, (_, n) =>
    data(`r${n}`, `input = ["v${n}.", ${n > 0 ? `terraform_data.r${n >> 1}.id` : 0}]`),
  );
  const { page, shown } = await pageOf(data("db", "input = 1"), blocks.join(""));
  expect(await page.locator("#losses").textContent()).toContain("terraform_data.db");
  expect([await page.locator("g").count(), await page.locator("g.destroy").count()]).toEqual([300, 1]);
  await page.getByRole("searchbox").fill('"v4321."');
  expect(await shown()).toEqual(["terraform_data.r4321"]);
});
