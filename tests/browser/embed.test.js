import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import test from "node:test";
import { inputs, scratch, serve, showsKey, truth, useBrowser } from "./support.js";

const shared = useBrowser();

/** A page of another origin with whymiss in a frame. It keeps what it hears in `heard`. */
async function host(t) {
  const folder = scratch(t);
  writeFileSync(
    join(folder, "index.html"),
    `<script>heard = []; onmessage = ({ data }) => heard.push(data)</script>
     <iframe src="${shared.site.url}#embed" width="1000" height="900"></iframe>`,
  );
  const site = await serve(folder);
  t.after(site.close);
  const page = await shared.blank(t);
  await page.goto(site.url);
  await page.waitForFunction(() => heard.some(({ type }) => type === "ready"));
  return [page, page.frameLocator("iframe")];
}

const post = (page, message) =>
  page.evaluate((message) => frames[0].postMessage(message, "*"), message);

test("the docs' example shows a lesson and posted input, each at its own height", async (t) => {
  const page = await shared.blank(t);
  await page.goto(`${shared.site.url}embedding-example.html`);
  await showsKey(page.frameLocator("#lesson"), truth("pairs/flag-order/a").key);
  await page.frameLocator("#own").locator(".flags", { hasText: "--xla_dump_to" }).waitFor();
  for (const frame of page.mainFrame().childFrames()) {
    await frame.waitForFunction(
      () => Math.abs(innerHeight - document.documentElement.offsetHeight) <= 1,
    );
    assert.equal(await frame.locator("header").count(), 0);
  }
  const steps = await page.evaluate(() => history.length);
  await page.frameLocator("#lesson").getByRole("button", { name: "Swap them" }).click();
  await page.frameLocator("#lesson").getByText("These edits do not reach the key.").waitFor();
  assert.equal(await page.evaluate(() => history.length), steps);
});

test("a message of format 1 still loads, and the parent hears only heights", async (t) => {
  const [page, frame] = await host(t);
  await post(page, JSON.parse(readFileSync(join(import.meta.dirname, "frozen/message-1.json"))));
  await showsKey(frame, truth("pairs/flag-added/b").key, 1);
  const fields = await page.evaluate(() => [...new Set(heard.flatMap(Object.keys))].sort());
  assert.deepEqual(fields, ["height", "type", "whymiss"]);
});

test("files can be posted as bytes", async (t) => {
  const [page, frame] = await host(t);
  const files = inputs("pairs/constant/a").map((path) => ({
    name: basename(path),
    bytes: new Uint8Array(readFileSync(path)),
  }));
  await post(page, { whymiss: 1, type: "load", files });
  await showsKey(frame, truth("pairs/constant/a").key);
});

test("a bad message is answered with its cause", async (t) => {
  const [page] = await host(t);
  const causes = [
    [{ whymiss: 2 }, "format 2"],
    [{ files: [{ name: "a.log" }] }, "a.log has no text"],
    [{ view: { example: "nothing" } }, "no example called"],
  ];
  for (const [fields, cause] of causes) {
    await post(page, { whymiss: 1, type: "load", ...fields });
    await page.waitForFunction(
      (cause) => heard.some(({ message }) => message?.includes(cause)),
      cause,
    );
  }
});

test("each load of an example starts fresh", async (t) => {
  const [page, frame] = await host(t);
  const load = { whymiss: 1, type: "load", view: { example: "train-step", tab: "what-if" } };
  await post(page, load);
  await frame.getByLabel("XLA_FLAGS", { exact: true }).fill("--xla_cpu_enable_fast_math=true");
  await frame.locator(".field.edited").waitFor();
  await post(page, load);
  await frame.locator(".field.edited").waitFor({ state: "detached" });
  await showsKey(frame, truth("pairs/constant/a").key);
});
