// Large inputs draw few elements. How long they take is for `./dev bench`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import {
  choose,
  click,
  fixture,
  logOfCompiles,
  scratch,
  showsKey,
  truth,
  useBrowser,
} from "./support.js";

const { open } = useBrowser();
const LARGE = "large/layers_240";

test("71,000 operations show their key", async (t) => {
  const page = await open(t);
  await choose(page, "A", fixture(`${LARGE}/input.zip`));
  await showsKey(page, truth(LARGE).key);
});

test("long listings and bytes are fetched as they scroll", async (t) => {
  const page = await open(t);
  await choose(page, "A", fixture(`${LARGE}/input.zip`));
  for (const [tab, list] of [
    ["Decoded", ".listing"],
    ["Hashed bytes", ".hex"],
  ]) {
    await click(page, tab);
    const window = page.locator(list).last();
    const before = await window.textContent();
    await window.evaluate((element) => element.scrollTo(0, element.scrollHeight));
    await page.waitForFunction(
      ([element, before]) =>
        element.textContent !== before && /\S\s+\S.*\S\s+\S/.test(element.textContent),
      [await window.elementHandle(), before],
    );
    assert.ok((await window.evaluate((element) => element.scrollHeight)) > 1_000_000);
    assert.ok((await window.locator(".rows > *").count()) < 100);
  }
});

test("2,000 lookups load, scroll and filter", async (t) => {
  const [folder, archive] = [scratch(t), join(scratch(t), "run.tar")];
  cpSync(fixture("pairs/constant/a/input"), folder, { recursive: true });
  const module = readFileSync(join(folder, "module.mlirbc"), "latin1");
  for (let number = 1; number < 2000; number++) {
    const name = `jit_layer_${String(number).padStart(4, "0")}`;
    writeFileSync(
      join(folder, `${name}.mlirbc`),
      module.replaceAll("jit_train_step", name),
      "latin1",
    );
  }
  execFileSync("tar", ["-cf", archive, "-C", folder, "."]);
  const page = await open(t);
  await choose(page, "A", archive);
  await page.locator(".answer", { hasText: "2,000 programs" }).waitFor();
  await page.locator(".lookup-list").evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await page.locator(".lookup", { hasText: "jit_layer_1999" }).waitFor();
  assert.ok((await page.locator(".lookup").count()) < 100);
  await page.getByLabel("Filter lookups").fill("train");
  await page.locator(".lookup", { hasText: "jit_train_step" }).click();
  await showsKey(page, truth("pairs/constant/a").key);
});

test("10,000 compiles are drawn and opened", async (t) => {
  const log = join(scratch(t), "run.log");
  writeFileSync(log, logOfCompiles(10_000, 40));
  const page = await open(t);
  await choose(page, "A", log);
  await page.locator(".lane button").first().focus();
  for (let step = 0; step < 5; step++) await page.keyboard.press("ArrowRight");
  await page.locator(".compile .leaf.differs").waitFor();
  assert.ok((await page.locator(".lane button").count()) < 600);
});
