import assert from "node:assert/strict";
import { copyFileSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import {
  chooseCase,
  DIST,
  downloaded,
  inputs,
  scratch,
  serve,
  showsKey,
  truth,
  useBrowser,
} from "./support.js";

const { open, blank } = useBrowser();
const CASE = "keys/0.12.1-cpu/transformer";
const EXAMPLE_KEY = truth("pairs/constant/a").key;

/** The single file, with nothing beside it. */
function singleFile(t) {
  const path = join(scratch(t), "whymiss.html");
  copyFileSync(join(DIST, "whymiss.html"), path);
  return pathToFileURL(path).href;
}

const keptOffline = (page) => page.waitForFunction(() => navigator.serviceWorker.controller);

test("the single file works from disk in Chromium, with examples, docs and script", async (t) => {
  const page = await open(t, `${singleFile(t)}#example=train-step`, { offline: true });
  await showsKey(page, EXAMPLE_KEY);
  await chooseCase(page, CASE);
  await page.getByRole("link", { name: "How to capture" }).click();
  await page.locator("article h1").waitFor();
  assert.match(String(await downloaded(page, "Download whymiss_capture.py")), /^def main/m);
});

test("the single file works from disk in Firefox", {
  skip: !process.env.FIREFOX && "no Firefox",
}, async (t) => {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    // Puppeteer relaxes this, which would let pages pass that fail for users.
    extraPrefsFirefox: { "security.fileuri.strict_origin_policy": true },
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(singleFile(t));
  await (await page.waitForSelector("input[type=file]")).uploadFile(...inputs(CASE));
  const key = await page.waitForSelector(".key code");
  assert.equal(await key.evaluate((element) => element.textContent), truth(CASE).key);
});

test("the browser stops the page and its worker from reaching another server", async (t) => {
  const [site, other] = await Promise.all([serve(), serve()]);
  t.after(() => [site, other].map((server) => server.close()));
  const reach = (url) =>
    fetch(url, { mode: "no-cors" }).then(
      () => "reached",
      () => "stopped",
    );
  const forbidden = {
    [site.url]: [other.url],
    [`${site.url}whymiss.html`]: [other.url, site.url],
    [singleFile(t)]: [other.url],
  };
  for (const [address, targets] of Object.entries(forbidden)) {
    const page = await blank(t);
    await page.goto(`${address}#example=train-step`);
    await showsKey(page, EXAMPLE_KEY);
    for (const target of targets) {
      assert.equal(await page.evaluate(reach, target), "stopped");
      assert.equal(await page.workers()[0].evaluate(reach, target), "stopped");
    }
  }
  assert.deepEqual(other.requests, []);
});

test("the hosted site reloads offline after one visit", async (t) => {
  const site = await serve();
  const page = await blank(t);
  await page.goto(site.url);
  await keptOffline(page).finally(site.close);
  await (await page.context().newCDPSession(page)).send("Network.clearBrowserCache");
  await page.reload();
  await chooseCase(page, CASE);
});

test("a new version is taken up whole, and kept in place of the old", async (t) => {
  const site = await serve();
  t.after(site.close);
  const page = await blank(t);
  await page.goto(site.url);
  await keptOffline(page);

  site.folder = nextVersion(scratch(t));
  await page.goto("about:blank");
  await page.goto(site.url);
  await page.locator(".welcome", { hasText: "A newer lesson" }).waitFor();
  await page.evaluate(async () => {
    await (await navigator.serviceWorker.ready).update();
    while (!(await caches.keys()).every((name) => name.endsWith("next"))) {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  });
  site.close();
  await page.reload();
  await page.locator(".welcome", { hasText: "A newer lesson" }).waitFor();
});

/** The site as a build with another catalogue would be. */
function nextVersion(folder) {
  cpSync(DIST, folder, { recursive: true });
  const rewrite = (from, to, edit) =>
    writeFileSync(join(folder, to), edit(readFileSync(join(folder, from), "utf8")));
  const old = `assets/${readdirSync(join(folder, "assets")).find((name) => name.endsWith("catalogue.json"))}`;
  const next = "assets/next-catalogue.json";
  rewrite(old, next, (text) => text.replace("What is in a key", "A newer lesson"));
  rmSync(join(folder, old));
  for (const name of ["index.html", "service-worker.js"]) {
    rewrite(name, name, (text) =>
      text.replace(old, next).replace(/"version": "\w+"/, '"version": "next"'),
    );
  }
  return folder;
}

test("a browser without wasm gets a sentence", async (t) => {
  const page = await blank(t);
  await page.addInitScript(() => delete globalThis.WebAssembly);
  await page.goto(singleFile(t));
  assert.match(await page.getByRole("alert").innerText(), /needs WebAssembly/);
});
