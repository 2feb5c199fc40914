// Examples and lessons start fresh, are shared as they were seen, and never cost the user's work.

import assert from "node:assert/strict";
import { appendFileSync, copyFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import {
  choose,
  click,
  copied,
  fixture,
  go,
  scratch,
  showsKey,
  truth,
  useBrowser,
} from "./support.js";

const { open } = useBrowser();
const [BEFORE, AFTER] = ["a", "b"].map((side) => truth(`pairs/constant/${side}`).key);

async function shared(t, page) {
  await click(page, "Share");
  return open(t, await copied(page, page.getByRole("button", { name: "Copy link" })));
}

test("an example opens fresh each time", async (t) => {
  const page = await open(t, "#example=constant");
  await click(page, "Swap runs");
  await showsKey(page, AFTER, 0);
  await page.getByRole("link", { name: "Close" }).click();
  await page.locator(".welcome").waitFor();
  await go(page, "#example=constant");
  await showsKey(page, BEFORE, 0);
});

test("a shared example has its swap", async (t) => {
  const page = await open(t, "#example=constant");
  await click(page, "Swap runs");
  await showsKey(page, AFTER, 0);
  await showsKey(await shared(t, page), AFTER, 0);
});

test("a shared lesson has its reset", async (t) => {
  const page = await open(t, "#lesson=key&step=3");
  await click(page, "Reset");
  await page.locator(".predicted").waitFor({ state: "detached" });
  const other = await shared(t, page);
  await showsKey(other, BEFORE);
  await other.getByLabel("XLA_FLAGS", { exact: true }).waitFor();
  assert.equal(await other.locator(".field.edited").count(), 0);
});

test("a log that has grown on disk is still there after a lesson", async (t) => {
  const [page, log] = [await open(t), join(scratch(t), "growing.log")];
  copyFileSync(fixture("compiles/ragged-batches-0.12.2.log"), log);
  await choose(page, "A", log);
  await page.locator(".timeline").waitFor();
  const answer = await page.locator(".answer").innerText();
  appendFileSync(log, "one more line\n");
  await go(page, "#lesson=key");
  await showsKey(page, BEFORE);
  await page.getByRole("link", { name: "Back to your files" }).click();
  await page.locator(".timeline").waitFor();
  assert.equal(await page.locator(".answer").innerText(), answer);
});
