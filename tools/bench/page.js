// usage: node page.js SCENARIO RUNS PATH...
// Plays a scenario in fresh tabs, and prints a line of JSON for each.
// Times come from Chromium's trace, which also has each task's processor time.

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { choose, click, launch, serve, settled } from "../../tests/browser/driver.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {{event: string, selector: string, text: string}} Goal */
/**
 * Times are in microseconds; `tdur` is that of the processor.
 * @typedef {{name: string, pid: number, tid: number, ts: number, dur?: number, tdur?: number}} Slice
 */

const KEY = ".key code";
const TYPED_FLAG = "--xla_cpu_parallel_codegen_split_count=1";
const TYPED_DIGITS = "2345678";
/** Time for a user to choose files, and for what follows an answer to be drawn. */
const PAUSE_MS = 1000;
const CATEGORIES = ["disabled-by-default-devtools.timeline", "blink.user_timing"];

/** @type {Record<string, (page: Page, paths: string[]) => Promise<Slice[]>>} */
const SCENARIOS = {
  key,
  firstKey: key,
  diff: (page, paths) => traced(page, () => load(page, paths, ".answer", "0.4321")),
  list: (page, paths) => traced(page, () => load(page, paths, ".lookup", "")),
  timeline: (page, paths) =>
    traced(page, async () => {
      await load(page, paths, ".lane", "");
      await page.locator(".lane button").first().focus();
      for (let step = 0; step < 5; step++) await page.keyboard.press("ArrowRight");
      await page.locator(".compile .leaf.differs").waitFor();
    }),
  keystroke,
};

const [scenario, runs, ...paths] = process.argv.slice(2);
const [browser, site] = await Promise.all([launch(), serve()]);
try {
  for (let run = 0; run < Number(runs); run++) {
    const page = await browser.newPage({ viewport: { width: 1400, height: 1000 } });
    await page.goto(site.url);
    await page.locator(".readable li").first().waitFor();
    if (scenario !== "firstKey") await page.waitForTimeout(PAUSE_MS);
    console.log(JSON.stringify(figures(await SCENARIOS[scenario](page, paths))));
    await page.close();
  }
} finally {
  await browser.close();
  site.close();
}

/**
 * @param {Page} page
 * @param {string[]} paths
 */
function key(page, paths) {
  return traced(page, () => load(page, paths, KEY, ""));
}

/**
 * Chooses run A, then run B if there is one, and waits for an element with this text.
 * @param {Page} page
 * @param {string[]} paths
 * @param {string} selector
 * @param {string} text
 */
async function load(page, paths, selector, text) {
  await marked(page, { event: "change", selector, text }, async () => {
    for (const [index, path] of paths.entries()) await choose(page, "AB"[index], filesOf(path));
  });
  await settled(page);
  await page.waitForTimeout(PAUSE_MS);
}

/**
 * @param {Page} page
 * @param {string[]} paths
 */
async function keystroke(page, paths) {
  await load(page, paths, KEY, "");
  await click(page, "What if");
  const field = page.getByLabel("XLA_FLAGS", { exact: true });
  await field.fill(TYPED_FLAG);
  await page.locator(KEY).nth(1).waitFor();
  return traced(page, async () => {
    for (const digit of TYPED_DIGITS) {
      await page.waitForTimeout(PAUSE_MS / 5);
      await marked(page, { event: "input", selector: KEY, text: "" }, () => field.press(digit));
    }
  });
}

/** @param {string} path */
function filesOf(path) {
  return statSync(path).isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [path];
}

/**
 * @param {Page} page
 * @param {() => Promise<void>} work
 * @returns {Promise<Slice[]>}
 */
async function traced(page, work) {
  await browser.startTracing(page, { categories: CATEGORIES });
  await work();
  return JSON.parse(String(await browser.stopTracing())).traceEvents;
}

/**
 * @param {Page} page
 * @param {Goal} goal
 * @param {() => Promise<void>} act
 */
async function marked(page, goal, act) {
  const watch = await page.evaluateHandle(markStartAndEnd, goal);
  await act();
  await watch.evaluate((watch) => watch.ended);
}

/**
 * In the page: marks the next such event, and when the elements have changed and hold the text.
 * @param {Goal} goal
 */
function markStartAndEnd({ event, selector, text }) {
  const read = () => [...document.querySelectorAll(selector)].map((it) => it.textContent).join();
  const before = read();
  document.addEventListener(event, () => performance.mark("start"), { capture: true, once: true });
  const ended = new Promise((resolve, reject) => {
    const observer = new MutationObserver(() => {
      const now = read();
      if (now === before || !now.includes(text)) return;
      performance.mark("end");
      resolve(observer.disconnect());
    });
    observer.observe(document.body, { childList: true, characterData: true, subtree: true });
    setTimeout(() => reject(new Error(`${selector} did not come; it has: ${read()}`)), 60_000);
  });
  return { ended };
}

/**
 * In milliseconds: the median time from start to end, and the main thread's longest task.
 * @param {Slice[]} events
 */
function figures(events) {
  /** @param {string} name */
  const named = (name) => events.filter((it) => it.name === name).sort((a, b) => a.ts - b.ts);
  const [starts, ends] = [named("start"), named("end")];
  const tasks = named("RunTask").filter((task) => task.pid === starts[0].pid);
  const ofMain = tasks.filter((task) => task.tid === starts[0].tid);
  const spans = starts.map((start, index) => [start.ts, ends[index].ts]);
  const busy = spans.map(([start, end]) =>
    tasks
      .filter((task) => task.ts < end && task.ts + (task.dur ?? 0) > start)
      .reduce((sum, task) => sum + (task.tdur ?? 0), 0),
  );
  return {
    shown: [median(spans.map(([start, end]) => end - start)) / 1000, median(busy) / 1000],
    longest: [
      ofMain.reduce((most, task) => Math.max(most, task.dur ?? 0), 0) / 1000,
      ofMain.reduce((most, task) => Math.max(most, task.tdur ?? 0), 0) / 1000,
    ],
  };
}

/** @param {number[]} values */
function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
