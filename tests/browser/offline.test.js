import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  cpSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";
import {
  chooseCase,
  click,
  DIST,
  downloaded,
  fixture,
  go,
  ROOT,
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
  // The tab that is open goes on with its own build.
  await page.evaluate(() => location.assign("#example=train-step"));
  await showsKey(page, EXAMPLE_KEY);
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
  await chooseCase(page, CASE);
});

/** The site as a build with another catalogue would be, and with none of the old addresses. */
function nextVersion(folder) {
  cpSync(DIST, folder, { recursive: true });
  const rewrite = (name, edit) =>
    writeFileSync(join(folder, name), edit(readFileSync(join(folder, name), "utf8")));
  const catalogue = readdirSync(join(folder, "assets")).find((name) =>
    name.includes("catalogue.json"),
  );
  const path = join(folder, "assets", catalogue);
  const lessons = String(gunzipSync(readFileSync(path)));
  writeFileSync(path, gzipSync(lessons.replace("What is in a key", "A newer lesson")));
  renameSync(join(folder, "assets"), join(folder, "next"));
  for (const name of ["index.html", "service-worker.js"]) {
    rewrite(name, (text) =>
      text.replaceAll('"assets/', '"next/').replace(/"version": "\w+"/, '"version": "next"'),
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

test("the offline copy loads while the server hangs", async (t) => {
  const site = await serve();
  t.after(site.close);
  const page = await blank(t);
  await page.goto(site.url);
  await keptOffline(page);
  site.hangs = true;
  await page.reload();
  await chooseCase(page, CASE);
});

test("a failed download of the worker is named as that, and tried again", async (t) => {
  const page = await blank(t, { serviceWorkers: "block" });
  const site = await serve();
  t.after(site.close);
  await page.route("**/*worker.wasm.bin", (route) => route.abort());
  await page.goto(`${site.url}#example=train-step`);
  const alert = await page.getByRole("alert").innerText();
  assert.match(alert, /download/);
  assert.doesNotMatch(alert, /module\.mlirbc/);
  await page.unrouteAll();
  await click(page, "Try again");
  await showsKey(page, EXAMPLE_KEY);
});

test("a page from --html opens with its work loaded", async (t) => {
  const [path, capture] = [join(scratch(t), "ticket.html"), "compiles/language-model-ragged.zip"];
  execFileSync(
    join(ROOT, "target/debug/whymiss"),
    ["inspect", "--no-mask", "--html", path, fixture(capture)],
    {
      env: { WHYMISS_PAGE: join(DIST, "whymiss.html") },
      stdio: "pipe",
    },
  );
  const page = await open(t, pathToFileURL(path).href, { offline: true });
  const answer = page.locator(".answer", { hasText: "train_step compiled 4 times" });
  await answer.waitFor();
  await go(page, "#lesson=key");
  await page.locator(".lesson").waitFor();
  await page.reload();
  await page.getByRole("link", { name: "Back to your files" }).click();
  await answer.waitFor();
});

test("index.html, opened from disk, points to the single file", async (t) => {
  const page = await blank(t);
  await page.goto(`${pathToFileURL(join(DIST, "index.html"))}#example=train-step`);
  await page.getByRole("link", { name: "whymiss.html" }).click();
  await showsKey(page, EXAMPLE_KEY);
});
