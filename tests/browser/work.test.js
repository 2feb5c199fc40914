// The user's files and edits are never lost without a question or a way back.

import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import {
  choose,
  chooseCase,
  choosePair,
  click,
  editCase,
  file,
  fixture,
  go,
  inputs,
  paste,
  scratch,
  settled,
  showsKey,
  truth,
  useBrowser,
} from "./support.js";

const { open } = useBrowser();
const frozen = (name) => readFileSync(join(import.meta.dirname, "frozen", name));
const LINK = String(frozen("link-1.txt")).trim();
const [BEFORE, AFTER] = ["a", "b"].map((side) => truth(`pairs/flag-added/${side}`).key);
const OTHER = "keys/0.12.1-cpu/affine";
const LOG = fixture("compiles/ragged-batches-0.12.2.log");
const listed = (page, name) => page.locator(".file", { hasText: name }).first();

async function edited(t) {
  const page = await open(t);
  await editCase(page);
  await page.evaluate(() => document.activeElement.blur());
  return page;
}

async function hasTheEdit(page) {
  await click(page, "What if");
  await page.locator(".field.edited", { hasText: "XLA_FLAGS" }).waitFor();
}

/** Reloads, and tells whether the browser asked first. */
async function asksOnReload(page) {
  let asked = false;
  page.once("dialog", (dialog) => {
    asked = true;
    dialog.accept();
  });
  await page.reload();
  return asked;
}

for (const address of ["#example=upgrade", "#lesson=flag-order"]) {
  test(`a paste over ${address} is added to the user's own files`, async (t) => {
    const page = await edited(t);
    await go(page, address);
    await page.locator(".banner, .lesson").waitFor();
    await paste(page, "some notes");
    await listed(page, "pasted text 1").waitFor();
    await showsKey(page, BEFORE);
    await click(page, "Undo");
    await hasTheEdit(page);
  });
}

test("clearing an example leaves the user's files, and Back finds their edits", async (t) => {
  const page = await edited(t);
  await go(page, "#example=train-step");
  await showsKey(page, truth("pairs/constant/a").key);
  await click(page, "Clear");
  await page.getByRole("link", { name: "Back to your files" }).click();
  await hasTheEdit(page);
  await go(page, "#example=upgrade");
  await page.locator(".banner").waitFor();
  await page.goBack();
  await showsKey(page, AFTER, 1);
  await click(page, "Undo");
  await page.locator(".field.edited").waitFor({ state: "detached" });
});

test("an embedded lesson ignores a stray paste", async (t) => {
  const page = await open(t, "#embed&lesson=flag-order");
  await page.locator(".lesson h2").click();
  await paste(page, "stray");
  await page.getByRole("button", { name: "Swap them" }).click();
  await page.getByText("These edits do not reach the key.").waitFor();
  assert.equal(await page.locator(".problems, .alert").count(), 0);
});

test("a click on a link that slips is still a click", async (t) => {
  const page = await edited(t);
  const box = await page.getByRole("link", { name: "How to capture" }).first().boundingBox();
  await page.mouse.move(box.x + 10, box.y + box.height / 2);
  await page.mouse.down();
  await page.mouse.move(box.x + 30, box.y + box.height / 2, { steps: 5 });
  await page.mouse.up();
  await page.locator("article h1").waitFor();
  await page.goBack();
  await showsKey(page, AFTER, 1);
  assert.equal(await page.locator(".file").count(), 4);
});

test("an edit ends when run B is added, so that the real difference shows", async (t) => {
  const page = await edited(t);
  await page.locator(".answer .predicted").waitFor();
  await choose(page, "B", inputs("pairs/constant/b"));
  await showsKey(page, truth("pairs/constant/b").key, 1);
  assert.equal(await page.locator(".predicted, .field.edited").count(), 0);
  await click(page, "Undo");
  await hasTheEdit(page);
});

test("edits outlive a finding's link and a click on the open lookup", async (t) => {
  const page = await open(t, "#example=cache-path");
  await click(page, "What if");
  await page.getByLabel("XLA_FLAGS", { exact: true }).fill("--xla_cpu_enable_fast_math=true");
  await page
    .locator(".answer")
    .getByRole("button", { name: /^Open / })
    .first()
    .click();
  await hasTheEdit(page);

  await go(page, "#example=capture&tab=what-if");
  await page.locator(".lookup").first().waitFor();
  await page.getByLabel("XLA_FLAGS", { exact: true }).fill("--xla_cpu_enable_fast_math=true");
  await page.locator(".lookup[aria-pressed=true]").click();
  await hasTheEdit(page);
});

test("Clear, and opening saved work, can be undone", async (t) => {
  const page = await open(t);
  await chooseCase(page, OTHER);
  await choose(page, "A", file("work.whymiss", frozen("work-1.whymiss")));
  await showsKey(page, BEFORE);
  await click(page, "Undo");
  await showsKey(page, truth(OTHER).key);
  await click(page, "Clear");
  await page.locator(".welcome").waitFor();
  await page.keyboard.press("ControlOrMeta+z");
  await showsKey(page, truth(OTHER).key);
});

test("Back to a shared link keeps the files added since", async (t) => {
  const page = await open(t, LINK);
  await showsKey(page, AFTER, 1);
  await click(page, "Decoded");
  await choose(page, "B", LOG);
  await listed(page, "ragged").waitFor();
  await page.goBack();
  await settled(page);
  assert.equal(await page.locator(".file").count(), 5);
});

test("a reload brings a link's work back, and asks before it drops any other", async (t) => {
  const page = await open(t, LINK);
  await click(page, "Decoded");
  assert.equal(await asksOnReload(page), false);
  await showsKey(page, BEFORE);
  assert.equal(await asksOnReload(await edited(t)), true);
});

test("saving says so when a loaded log has changed on disk", async (t) => {
  const [page, log] = [await open(t), join(scratch(t), "growing.log")];
  copyFileSync(LOG, log);
  await choose(page, "A", log);
  await page.locator(".timeline").waitFor();
  appendFileSync(log, "one more line\n");
  await click(page, "Share");
  await click(page, "Save as a file");
  assert.match(await page.getByRole("alert").innerText(), /Nothing was saved.*growing\.log/);
});

test("the runs can be swapped", async (t) => {
  const page = await open(t);
  await choosePair(page, "flag-added");
  await click(page, "Swap runs");
  await showsKey(page, AFTER, 0);
  await showsKey(page, BEFORE, 1);
});

test("pasted text can be viewed", async (t) => {
  const page = await open(t);
  await paste(page, "<b>It is slow.</b>");
  await click(page, "View pasted text 1");
  await page.getByRole("dialog").getByText("<b>It is slow.</b>").waitFor();
});

test("an unused file in run B leaves run A's answer", async (t) => {
  const page = await open(t);
  await choose(page, "A", LOG);
  const answer = await page.locator(".answer h2").innerText();
  await choose(page, "B", file("notes.txt", "hello"));
  await page.locator("#run-B .unused").waitFor();
  assert.equal(await page.locator(".answer h2").innerText(), answer);
});

test("a pasted link opens, and saved work among other files is named", async (t) => {
  const page = await open(t);
  await paste(page, new URL(LINK, page.url()).href);
  await showsKey(page, AFTER, 1);
  await choose(page, "A", [file("w.whymiss", frozen("work-1.whymiss")), file("a.txt", "a")]);
  await page.locator(".problems li", { hasText: /w\.whymiss.*saved work/ }).waitFor();
});

test("a link that replaces unsaved work says so, and gives it back", async (t) => {
  const page = await open(t);
  await chooseCase(page, OTHER);
  await go(page, LINK);
  await showsKey(page, AFTER, 1);
  await click(page, "Bring it back");
  await showsKey(page, truth(OTHER).key);
});

test("Back finds a link's work after a reload on a lesson", async (t) => {
  const page = await open(t, LINK);
  await showsKey(page, AFTER, 1);
  await go(page, "#lesson=warm-start");
  await page.locator(".lesson").waitFor();
  await asksOnReload(page);
  await page.locator(".lesson").waitFor();
  await page.goBack();
  await showsKey(page, AFTER, 1);
});

test("the first file can be undone", async (t) => {
  const page = await open(t);
  await choose(page, "A", LOG);
  await page.locator(".timeline").waitFor();
  await click(page, "Undo");
  await page.locator(".welcome").waitFor();
});

test("a paste in a dialog adds no file", async (t) => {
  const page = await open(t);
  await paste(page, "some notes");
  await click(page, "View pasted text 1");
  await page.getByRole("dialog").getByText("some notes").waitFor();
  await paste(page, "other notes");
  await page.keyboard.press("Escape");
  await paste(page, "last notes");
  await click(page, "View pasted text 2");
  await page.getByRole("dialog").getByText("last notes").waitFor();
});

test("the focus stays near after Remove, Next and Unset", async (t) => {
  const page = await edited(t);
  const press = (name) => page.getByRole("button", { name }).first().press("Enter");
  const isWithin = (selector) => page.locator(`${selector} :focus`).waitFor();
  await press("Unset XLA_FLAGS");
  await isWithin(".field");
  await press(/^Remove /);
  await isWithin("#run-A");
  await go(page, "#example=ragged&compile=0-3");
  await press("Next");
  await page.getByRole("button", { name: "Next", disabled: true }).waitFor();
  await isWithin(".compile");
});
