// The examples, lessons and docs, and that everyone can use them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import axe from "axe-core";
import { click, ROOT, settled, useBrowser } from "./support.js";

const { open } = useBrowser();
const content = (name) => JSON.parse(readFileSync(join(ROOT, "web/content", name), "utf8"));

test("every example loads in one click, with no problem", async (t) => {
  const page = await open(t);
  for (const { title } of content("examples.json").filter(({ about }) => about)) {
    await page.locator(".welcome").getByRole("link", { name: title }).click();
    await page.locator("main[aria-busy=false] :is(.tree, .compile)").first().waitFor();
    assert.deepEqual(await page.locator(".problems, .unused").allInnerTexts(), [], title);
    await page.goBack();
  }
});

test("each kind of view can follow each other in one tab", async (t) => {
  const landmarks = {
    "#": ".readable li",
    "#example=upgrade": ".banner ~ .answer",
    "#lesson=flag-order": ".lesson ~ .evidence .key",
    "#docs": "article h1",
  };
  const page = await open(t);
  const visit = async (address) => {
    await page.evaluate((address) => location.assign(address), address);
    await page.locator(landmarks[address]).first().waitFor();
    await settled(page);
  };
  for (const from of Object.keys(landmarks)) {
    for (const to of Object.keys(landmarks).filter((to) => to !== from)) {
      await visit(from);
      await visit(to);
    }
  }
});

test("every link between pages of the docs leads somewhere", async (t) => {
  const page = await open(t, "#docs");
  await page.locator("article h1").waitFor();
  const hrefs = (selector) =>
    page.locator(selector).evaluateAll((links) => links.map((link) => link.hash));
  const [places, links] = [[], []];
  for (const address of await hrefs(".docs nav a:not(.back)")) {
    await page.locator(`.docs nav a[href="${address}"]`).click();
    await page.locator(`[aria-current][href="${address}"]`).waitFor();
    const ids = await page
      .locator("article [id]")
      .evaluateAll((headings) => headings.map(({ id }) => id));
    places.push(address, ...ids.map((id) => `${address}&${id.replace("-", "=")}`));
    links.push(...(await hrefs('article a[href^="#"]')));
  }
  assert.deepEqual(
    links.filter((link) => !places.includes(link)),
    [],
  );
});

const VIEWS = {
  "": ".readable li",
  "#example=upgrade": ".section",
  "#example=ragged&compile=0-2": ".signature .differs",
  "#example=torch-flag": ".folded",
  "#lesson=torch-guards": ".signature .differs",
  "#example=train-step&tab=bytes": ".hex",
  "#lesson=excluded-flag&step=2": ".result .badge",
  "#lesson=excluded-flag&step=3": ".flags",
  "#docs=capture": "article h1",
};

for (const [colorScheme, width] of [
  ["light", 1600],
  ["dark", 400],
]) {
  test(`${colorScheme} at ${width} px: no serious violation, and no sideways scroll`, async (t) => {
    const check = async (page, name) => {
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => axe.run());
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual(
        serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        [],
        name,
      );
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, name);
    };
    for (const [address, landmark] of Object.entries(VIEWS)) {
      const page = await open(t, address, { colorScheme, viewport: { width, height: 900 } });
      await page.locator(landmark).first().waitFor();
      await check(page, address);
      if (address === "#example=upgrade") {
        await click(page, "Share");
        await check(page, "the dialog");
      }
      await page.close();
    }
  });
}
