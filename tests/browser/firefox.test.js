// The main paths in Firefox, from disk and hosted.

import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { DIST, fixture, inputs, serve, truth } from "./support.js";

test("the main paths work in Firefox", {
  skip: !process.env.FIREFOX && "no Firefox",
}, async (t) => {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    // Puppeteer relaxes this, which would let pages pass that fail for users.
    extraPrefsFirefox: { "security.fileuri.strict_origin_policy": true },
  });
  const site = await serve();
  t.after(() => browser.close().finally(site.close));

  for (const address of [pathToFileURL(join(DIST, "whymiss.html")).href, site.url]) {
    const page = await browser.newPage();
    await page.setViewport({ width: 1400, height: 1000 });
    const shows = (selector, text) =>
      page.waitForFunction(
        (selector, text) =>
          [...document.querySelectorAll(selector)].some((it) => it.textContent.includes(text)),
        {},
        selector,
        text,
      );
    const click = (text) => page.locator(`button::-p-text(${text})`).click();
    const choose = async (side, files) =>
      (await page.waitForSelector(`#run-${side} input[type=file]`)).uploadFile(...files);

    await page.goto(address);
    await choose("A", inputs("pairs/flag-added/a"));
    await shows(".key code", truth("pairs/flag-added/a").key);

    await click("What if");
    await page.locator("#setting-XLA_FLAGS").fill(truth("pairs/flag-added").predict.XLA_FLAGS);
    await shows(".key code", truth("pairs/flag-added/b").key);

    await click("Share");
    await page.locator("label::-p-text(Include my files)").click();
    await page.waitForFunction(() => document.querySelector(".url")?.value.includes("data="));
    const link = await page.$eval(".url", (it) => it.value);
    await page.keyboard.press("Escape");

    await click("Clear");
    await page.waitForSelector("#run-A.empty");
    await choose("A", [fixture("compiles/language-model-ragged.zip")]);
    await page.locator(".lane .repeat").click();
    await shows(".compile", "train.py:55");

    await page.evaluate((link) => location.assign(link), link);
    await shows(".key code", truth("pairs/flag-added/b").key);
    await page.evaluate(() => location.assign("#lesson=warm-start&step=2"));
    await shows(".compile", "Cache hit");
  }
});
