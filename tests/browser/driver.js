// Serves dist/ and drives it in Chromium, for the tests and the benchmark.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, resolve } from "node:path";
import { chromium } from "playwright-core";

/** @import { AddressInfo } from "node:net" */
/** @import { Locator, Page } from "playwright-core" */

export const ROOT = resolve(import.meta.dirname, "../..");
export const DIST = join(ROOT, "dist");
const SUB_PATH = "/some/sub.path/";
/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript" };
const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"];

/** A static host on loopback. Change its `folder` to deploy another build, or set `hangs`. */
export async function serve(folder = DIST) {
  const site = { folder, hangs: false, requests: /** @type {string[]} */ ([]) };
  const server = createServer(async ({ method, url = "" }, response) => {
    site.requests.push(`${method} ${url}`);
    if (site.hangs) return;
    const path = url.slice(SUB_PATH.length) || "index.html";
    const body = await readFile(join(site.folder, path)).catch(() => null);
    response.writeHead(body ? 200 : 404, {
      "Content-Type": TYPES[extname(path)] ?? "application/octet-stream",
      "Cache-Control": "max-age=600",
    });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {AddressInfo} */ (server.address());
  return Object.assign(site, {
    url: `http://127.0.0.1:${port}${SUB_PATH}`,
    close: () => server.close().closeAllConnections(),
  });
}

export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM, args: QUIET });

/** @param {Page} page */
export const settled = (page) =>
  page.locator("main[aria-busy=false]:not(:has([aria-busy=true]))").waitFor();

/**
 * @param {Page} page
 * @param {string} name
 */
export const click = (page, name) => page.getByRole("button", { name, exact: true }).click();

/**
 * @param {Page} page
 * @param {string} side
 * @param {Parameters<Locator["setInputFiles"]>[0]} files
 */
export async function choose(page, side, files) {
  await page.locator(`#run-${side} input[type=file]`).first().setInputFiles(files);
}
