// What the tests share. Every test fails if its page throws, breaks its own policy, or asks for
// anything but the site's files.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before } from "node:test";
import { choose, click, DIST, launch, ROOT, serve } from "./driver.js";

export * from "./driver.js";

export const fixture = (path) => join(ROOT, "tests/fixtures", path);
export const truth = (path) => JSON.parse(readFileSync(fixture(`${path}/truth.json`), "utf8"));
export const inputs = (path) =>
  readdirSync(fixture(`${path}/input`)).map((name) => fixture(`${path}/input/${name}`));
export const file = (name, content) => ({ name, mimeType: "", buffer: Buffer.from(content) });

export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "whymiss-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Sets up a browser, and a server of the folder, for one file of tests. */
export function useBrowser(folder = DIST) {
  const shared = {};
  before(async () => {
    [shared.browser, shared.site] = await Promise.all([launch(), serve(folder)]);
  });
  after(async () => {
    await shared.browser.close();
    shared.site.close();
  });

  /** A tab with nothing watching it. */
  shared.blank = async (t, options = {}) => {
    const context = await shared.browser.newContext({
      permissions: ["clipboard-read", "clipboard-write"],
      viewport: { width: 1400, height: 1000 },
      ...options,
    });
    t.after(() => context.close());
    context.setDefaultTimeout(Number(process.env.WHYMISS_TEST_TIMEOUT_MS ?? 30_000));
    return context.newPage();
  };

  shared.open = async (t, address = "", options = {}) => {
    const page = await shared.blank(t, options);
    const url = new URL(address, shared.site.url);
    const faults = watch(page, url);
    t.after(() => assert.deepEqual(faults, []));
    await page.goto(url.href);
    await page.locator("main").waitFor({ state: "attached" });
    return page;
  };
  return shared;
}

function watch(page, url) {
  const faults = [];
  const own = ["", url.pathname.split("/").at(-1), ...readdirSync(DIST, { recursive: true })].map(
    (name) => new URL(`./${name}`, url).href,
  );
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
  page.context().on("request", (request) => {
    const [address] = request.url().split("#");
    const isOwn = request.method() === "GET" && own.includes(address);
    if (!isOwn && !/^(blob|data):/.test(address)) faults.push(`request to ${address}`);
  });
  return faults;
}

/** Chooses a recorded lookup as run A, and waits for the key that the framework gave it. */
export async function chooseCase(page, path) {
  await choose(page, "A", inputs(path));
  await showsKey(page, truth(path).key);
}

export async function choosePair(page, name) {
  await choose(page, "A", inputs(`pairs/${name}/a`));
  await choose(page, "B", inputs(`pairs/${name}/b`));
  await showsKey(page, truth(`pairs/${name}/b`).key, 1);
}

/** Chooses a lookup as run A, and makes the edit that gives the key of its recorded rerun. */
export async function editCase(page) {
  await choose(page, "A", inputs("pairs/flag-added/a"));
  await click(page, "What if");
  await page
    .getByLabel("XLA_FLAGS", { exact: true })
    .fill(truth("pairs/flag-added").predict.XLA_FLAGS);
  await showsKey(page, truth("pairs/flag-added/b").key, 1);
}

export const go = (page, address) => page.evaluate((address) => location.assign(address), address);

export const entryRow = (page, name) => page.locator(`[data-entry="${name}"]`);
export const openEntry = (page, name) => entryRow(page, name).locator(".title").click();

export const showsKey = (page, key, position = 0) =>
  page.locator(".key").nth(position).getByText(key, { exact: true }).waitFor();

/** Pastes as a user does, into whatever has the focus. */
export async function paste(page, text) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.keyboard.press("ControlOrMeta+V");
}

export async function copied(page, button) {
  const element = await button.elementHandle();
  await element.click();
  await page.waitForFunction((element) => element.textContent === "Copied", element);
  return page.evaluate(() => navigator.clipboard.readText());
}

export async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, name)]);
  return readFile(await download.path());
}

/** JAX's log of functions that take turns, each time with a new shape. */
export function logOfCompiles(count, functions) {
  const compile = (_, number) => {
    const name = `jit(layer_${number % functions})`;
    return [
      `Compiling ${name} with global shapes and types (float32[${number}],). Argument mapping: (UnspecifiedValue,).`,
      `Finished jaxpr to MLIR module conversion ${name} in 0.1 sec`,
      `Finished XLA compilation of ${name} in 0.5 sec\n`,
    ].join("\n");
  };
  return Array.from({ length: count }, compile).join("");
}
