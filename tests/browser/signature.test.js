// The answer speaks of compiles, and an open compile shows what differs in its signature and key.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import {
  choose,
  click,
  copied,
  file,
  fixture,
  logOfCompiles,
  settled,
  useBrowser,
} from "./support.js";

const { open } = useBrowser();
const opened = (page) => page.getByRole("region", { name: "The open compile" });
const bars = (page) => page.locator('.lane:has(.name[title="train_step"]) button');
const headline = (page) => page.locator(".answer h2").innerText();
const LOG = readFileSync(fixture("compiles/ragged-batches-0.12.2.log"), "utf8");

test("what differs is open, the rest unfolds, and the hash tree is a click away", async (t) => {
  const page = await open(t, "#example=ragged", { viewport: { width: 1400, height: 600 } });
  await opened(page).locator(".leaf.differs", { hasText: "tokens" }).waitFor();
  const rows = await opened(page).locator(".leaf").count();
  await opened(page).getByRole("button", { name: "params", expanded: false }).click();
  await opened(page).locator(".leaf").nth(rows).waitFor();
  await click(page, "Open its hash tree");
  await page.waitForFunction(
    () => document.querySelector(".evidence").getBoundingClientRect().top <= 0.6 * innerHeight,
  );
});

test("the timeline and the tree show one compile", async (t) => {
  const page = await open(t, "#example=ragged");
  await bars(page).first().click();
  await opened(page).getByText("compile 1 of 4").waitFor();
  await page.locator(".key", { hasText: "jit_train_step-" }).first().waitFor();
  await page.locator(".lookup", { hasText: "jit_init" }).first().click();
  await page.locator('.lane:has(.name[title="initialize"]) [aria-pressed=true]').waitFor();
  assert.equal(await bars(page).and(page.locator("[aria-pressed=true]")).count(), 0);
});

test("a torch.compile key opens at what differs, with the rest folded and searchable", async (t) => {
  const page = await open(t, "#example=torch-flag");
  await page.locator(".entry.open.differs", { hasText: "debug" }).waitFor();
  assert.ok((await page.locator(".entry").count()) < 40);
  await page.getByLabel("Find an entry").fill("no such entry");
  await page.getByText("No entry matches.").waitFor();
  await page.getByLabel("Find an entry").fill("max_autotune_gemm");
  await page.locator(".entry", { hasText: "max_autotune_gemm" }).first().waitFor();
});

test("the headline has compiles and seconds, and a cache that worked is the answer", async (t) => {
  const page = await open(t, "#example=ragged");
  await page.locator(".answer h2", { hasText: "avoidable" }).waitFor();
  await choose(page, "A", fixture("compiles/language-model-warm.zip"));
  await page.locator(".answer h2", { hasText: /cache/ }).waitFor();
  assert.doesNotMatch(await headline(page), /lookup|not written/);
  assert.equal(await page.locator(".answer .finding.cause").count(), 0);
});

test("a rank that alone recompiles is named in the finding, the timeline and the reply", async (t) => {
  const page = await open(t);
  const lines = LOG.trimEnd().split("\n");
  const firstCompile = lines.findIndex((it) => /Finished XLA compilation of jit\(\w*step/.test(it));
  const ranks = [0, 1, 2].flatMap((rank) =>
    lines.slice(0, rank === 1 ? undefined : firstCompile + 1).map((it) => `[rank${rank}]: ${it}\n`),
  );
  await choose(page, "A", file("job.out", ranks.join("")));
  await page.locator(".answer", { hasText: "On rank 1 alone" }).waitFor();
  await page.locator(".timeline", { hasText: "Rank 1 is drawn" }).waitFor();
  assert.match(
    await copied(page, page.getByRole("button", { name: "Copy reply" })),
    /rank 1 alone/,
  );
});

test("ranks are not labelled A and B", async (t) => {
  const page = await open(t, "#example=ranks");
  await page
    .locator(".answer .side.removed", { hasText: /^rank 0/ })
    .first()
    .waitFor();
  await page
    .locator(".answer .side.added", { hasText: /^rank 1/ })
    .first()
    .waitFor();
});

test("the timeline says how many runs it leaves out", async (t) => {
  const page = await open(t);
  const runs = [1, 2, 3, 4, 5, 6].map((it) =>
    file(`try-${it}.log`, LOG.replaceAll("17", `${it}7`)),
  );
  await choose(page, "A", runs);
  await page.locator(".timeline", { hasText: "Not drawn: 2 earlier runs." }).waitFor();
});

test("a clicked bar opens in view, and keeps its colours under the pointer", async (t) => {
  const page = await open(t, "#example=ragged", { viewport: { width: 1400, height: 560 } });
  await settled(page);
  const bar = bars(page).nth(2);
  const colours = () => bar.evaluate((it) => getComputedStyle(it).background);
  const before = await colours();
  await bar.hover();
  assert.equal(await colours(), before);
  await bar.click();
  await opened(page).getByText("compile 3 of 4").waitFor();
  await page.waitForFunction(
    () => document.querySelector(".leaf.differs").getBoundingClientRect().bottom <= innerHeight,
  );
});

test("a bar that is marked as a recompile opens one, though others share it", async (t) => {
  const page = await open(t, "", { viewport: { width: 400, height: 800 } });
  await choose(page, "A", file("run.log", logOfCompiles(600, 1)));
  await page.locator(".span").first().and(page.locator(".repeat")).click();
  await page.waitForURL(/compile=0-1/);
  await opened(page).getByText("compile 2 of 600, against compile 1").waitFor();
});
