// Details of the layout, the docs and the other frameworks' views.

import assert from "node:assert/strict";
import test from "node:test";
import axe from "axe-core";
import { choose, click, entryRow, file, useBrowser } from "./support.js";

const { open } = useBrowser();
const PHONE = { viewport: { width: 390, height: 800 } };

test("PyTorch/XLA's recomputed entries show their pieces, or say that they are folds", async (t) => {
  const page = await open(t, "#example=torch-xla&tab=bytes&entry=environment");
  await page.locator(".detail", { hasText: "a fold of" }).waitFor();
  await click(page, "Open XLA_FLAGS");
  await click(page, "Hashed bytes");
  await page.locator(".detail", { hasText: /is their fold[\s\S]*--xla_/ }).waitFor();
});

test("Catalyst has only the tabs that apply, and no digest is called captured", async (t) => {
  const page = await open(t, "#example=catalyst");
  await page.locator(".detail .section").first().waitFor();
  assert.doesNotMatch(await page.locator(".tree").innerText(), /captured/);
  assert.equal(await page.getByRole("button", { name: /^(What if|Flags)/ }).count(), 0);
});

for (const colorScheme of ["light", "dark"]) {
  test(`"Copy reply" can be read under the mouse, in the ${colorScheme} theme`, async (t) => {
    const page = await open(t, "#example=upgrade", { colorScheme });
    await page.getByRole("button", { name: "Copy reply" }).hover();
    await page.evaluate(axe.source);
    const { violations, passes } = await page.evaluate(() =>
      axe.run(document.querySelector("button:hover"), { runOnly: ["color-contrast"] }),
    );
    assert.deepEqual([violations.length, passes.length], [0, 1]);
  });
}

test("the filter finds a rank by its number", async (t) => {
  const page = await open(t);
  const line = (rank) =>
    `${rank}: PERSISTENT COMPILATION CACHE MISS for 'jit_step' with key 'jit_step-${"35".repeat(32)}'\n`;
  await choose(page, "A", file("job.log", Array.from(Array(16).keys(), line).join("")));
  for (const rank of [3, 5]) {
    await page.getByLabel("Filter lookups").fill(`rank ${rank}`);
    await page.locator(".lookup-list .heading", { hasText: /1$/ }).waitFor();
    await page.locator(".lookup", { hasText: `r${rank}` }).waitFor();
    assert.deepEqual(await page.locator(".lookup .rank").allInnerTexts(), [`r${rank}`]);
  }
});

test("at 1280 px both values of a difference are in view", async (t) => {
  const page = await open(t, "#example=cache-path", { viewport: { width: 1280, height: 900 } });
  const table = page.locator(".detail table", { hasText: "autotune_cache_dir" }).first();
  const overflow = await table.evaluate((it) =>
    [it, it.parentElement].map((box) => box.scrollWidth - box.clientWidth),
  );
  assert.deepEqual(overflow, [0, 0]);
});

test("at 390 px an opened entry comes into sight, and a field is a few keys away", async (t) => {
  const page = await open(t, "#example=train-step&tab=what-if", PHONE);
  await page.getByLabel("XLA_FLAGS", { exact: true }).waitFor();
  await entryRow(page, "computation").locator(".title").focus();
  let presses = 0;
  while (!(await page.evaluate(() => document.activeElement.closest(".field") !== null))) {
    await page.keyboard.press("Tab");
    assert.ok(++presses <= 12);
  }
  await click(page, "Decoded");
  await entryRow(page, "computation").locator(".title").click();
  await page.waitForFunction(() => {
    const { top } = document.querySelector(".detail").getBoundingClientRect();
    return top > -1 && top < innerHeight - 100;
  });
});

test("the docs keep the reading position, link to the schemas, and can be shared", async (t) => {
  const page = await open(t, "#docs=formats");
  const link = page.locator('article a[href$="-schema"]').last();
  await link.scrollIntoViewIfNeeded();
  await page.evaluate(() => scrollBy(0, 50));
  const position = await page.evaluate(() => scrollY);
  assert.ok(position > 0);
  await link.click();
  await page.locator("article h1", { hasText: "Schema of" }).waitFor();
  await page.goBack();
  await page.waitForFunction((position) => Math.abs(scrollY - position) < 2, position);
  await click(page, "Share");
  assert.match(await page.getByLabel("The link", { exact: true }).inputValue(), /docs=formats/);
});

test("a lesson's button restores its step", async (t) => {
  const page = await open(t, "#lesson=flag-order&step=2");
  await page.getByLabel("XLA_FLAGS", { exact: true }).fill("");
  await page.locator(".result", { hasText: "New key" }).waitFor();
  await page.getByRole("button", { name: "Swap them" }).click();
  await page.getByText("These edits do not reach the key.").waitFor();
});
