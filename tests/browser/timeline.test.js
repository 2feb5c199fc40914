import assert from "node:assert/strict";
import test from "node:test";
import { choose, click, fixture, useBrowser } from "./support.js";

const { open } = useBrowser();
const bars = (page, name) => page.locator(".lane", { hasText: name }).locator("button");
const opened = (page) => page.getByRole("region", { name: "The open compile" });

test("the costliest function comes first, with its repeats marked", async (t) => {
  const page = await open(t, "#example=ragged");
  assert.equal(await page.locator(".lane .name").first().innerText(), "train_step");
  const marks = await bars(page, "train_step").evaluateAll((all) =>
    all.map((bar) => bar.classList.contains("repeat")),
  );
  assert.deepEqual(marks, [false, true, true, true]);
  await page.getByText("As a table").click();
  assert.match(await page.locator(".timeline table").innerText(), /train_step\s+4/);
});

test("a bar opens its compile: the change, the line and the hash tree", async (t) => {
  const page = await open(t, "#example=ragged");
  await bars(page, "train_step").nth(1).click();
  const row = opened(page).locator(".leaf.differs", { hasText: "tokens" });
  assert.match(await row.innerText(), /i32\[8,48\][\s\S]*i32\[8,61\]/);
  assert.match(await opened(page).innerText(), /train\.py:55/);
  await page.locator(".key", { hasText: "jit_train_step-" }).first().waitFor();
  await click(page, "Next");
  await row.getByText("37").waitFor();
});

test("the keyboard reaches every bar, at 390 px too", async (t) => {
  const page = await open(t, "#example=ragged", { viewport: { width: 390, height: 800 } });
  await bars(page, "train_step").first().focus();
  for (const key of ["ArrowRight", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
  await opened(page).getByText("55]").waitFor();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

test("two runs are drawn one above the other, on one scale", async (t) => {
  const page = await open(t, "#example=warm-start");
  await page.locator(".lanes").nth(1).waitFor();
  const [cold, warm] = await Promise.all(
    [0, 1].map((run) => bars(page, "train_step").nth(run).boundingBox()),
  );
  assert.ok(cold.y < warm.y && cold.width > 3 * warm.width);
});

test("without clock times the bars lie end to end, and the page says so", async (t) => {
  const page = await open(t);
  await choose(page, "A", fixture("compiles/ragged-batches-0.12.2.log"));
  await page.locator(".timeline", { hasText: "no clock times" }).waitFor();
});
