// The files in frozen/ are as each format was first written. Add to them; never change them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { deflateSync, inflateSync } from "node:zlib";
import {
  choose,
  chooseCase,
  choosePair,
  click,
  copied,
  downloaded,
  editCase,
  file,
  fixture,
  inputs,
  openEntry,
  showsKey,
  truth,
  useBrowser,
} from "./support.js";

const { open } = useBrowser();
const frozen = (name) => readFileSync(join(import.meta.dirname, "frozen", name));
const [BEFORE, AFTER] = ["a", "b"].map((side) => truth(`pairs/flag-added/${side}`).key);

async function editedLookup(t) {
  const page = await open(t);
  await editCase(page);
  await click(page, "Share");
  return page;
}

async function showsEditedLookup(page) {
  await showsKey(page, BEFORE, 0);
  await showsKey(page, AFTER, 1);
  await page.locator(".field.edited", { hasText: "XLA_FLAGS" }).waitFor();
}

test("a link says what it holds, and carries files, edits and the view", async (t) => {
  const page = await editedLookup(t);
  await page.getByLabel("Include my files").check();
  assert.match(
    await page.locator(".shared-items").innerText(),
    /4 files.*module\.mlirbc[\s\S]*XLA_FLAGS/,
  );
  assert.doesNotMatch(page.url(), /data=/);
  const link = await copied(page, page.getByRole("button", { name: "Copy link" }));
  await showsEditedLookup(await open(t, link));
});

test("by default a link holds the masked answer, and opens as that", async (t) => {
  const page = await open(t);
  const secrets = "export JAX_PLATFORMS=cpu\nexport DB_PASSWORD=planted-secret\n";
  await choosePair(page, "cache-dir-moved");
  await choose(page, "B", file("job.env", secrets));
  await page.getByText("job.env").waitFor();
  await click(page, "Share");
  const link = await copied(page, page.getByRole("button", { name: "Copy link" }));
  const data = String(inflateSync(Buffer.from(link.split("data=")[1], "base64url")));
  assert.deepEqual(JSON.parse(data).files, []);
  assert.doesNotMatch(data, /planted-secret|\/home\/user/);
  await showsAnswer(await open(t, link));
});

async function showsAnswer(page) {
  const answer = page.locator("article.shared");
  await answer.getByText(truth("pairs/cache-dir-moved/b").key).waitFor();
  assert.match(await answer.innerText(), /Cause[\s\S]*\/home\/\[user-1\]\/other-cache/);
}

test("a link with an answer still opens", async (t) => {
  await showsAnswer(await open(t, String(frozen("answer-link-1.txt")).trim()));
});

test("markup in a link's answer stays text", async (t) => {
  const headline = "<img src=x> `<b>`";
  const data = deflateSync(JSON.stringify({ answer: { headline } })).toString("base64url");
  const page = await open(t, `#v=1&data=${data}`);
  assert.equal(await page.locator(".shared h2").innerText(), "<img src=x> <b>");
});

test("the address of a docs page does not carry a link's files", async (t) => {
  const page = await open(t, String(frozen("link-1.txt")).trim());
  await showsEditedLookup(page);
  await page.getByRole("link", { name: "Docs", exact: true }).click();
  await page.locator("article h1").waitFor();
  assert.doesNotMatch(page.url(), /data=/);
  await page.goBack();
  await showsEditedLookup(page);
});

test("saved work reopens whole", async (t) => {
  const saved = await downloaded(await editedLookup(t), "Save as a file");
  const page = await open(t);
  await choose(page, "A", file("renamed.bin", saved));
  await showsEditedLookup(page);
});

test("large work is not put in a link", async (t) => {
  const page = await open(t);
  await choose(page, "A", fixture("large/layers_240/input.zip"));
  await click(page, "Share");
  await page.getByLabel("Include my files").check();
  await page.getByText("too large for a link").waitFor();
});

test("a link of format 1 still opens", async (t) => {
  await showsEditedLookup(await open(t, String(frozen("link-1.txt")).trim()));
});

test("saved work of format 1 still opens", async (t) => {
  const page = await open(t);
  await choose(page, "A", file("work.whymiss", frozen("work-1.whymiss")));
  await showsEditedLookup(page);
});

test("a damaged link gets a message and a working page", async (t) => {
  const link = String(frozen("link-1.txt")).trim();
  const damaged = [
    [link.slice(0, -40), /cut short or altered/],
    [`${link.slice(0, 900)}AAAA${link.slice(904)}`, /cut short or altered/],
    [link.replace("v=1", "v=99"), /format 99.*newer whymiss/],
    ["#example=nothing", /no example called "nothing"/],
    ["#tab=%ff", /cannot be opened/],
  ];
  for (const [address, message] of damaged) {
    const page = await open(t, address);
    assert.match(await page.getByRole("alert").innerText(), message);
    await chooseCase(page, "pairs/flag-added/a");
  }
});

test("damaged saved work gets a message, and what was loaded stays", async (t) => {
  const page = await open(t);
  await choose(page, "A", inputs("pairs/flag-added/b"));
  const saved = frozen("work-1.whymiss");
  const damaged = [
    [saved.subarray(0, -100), /cut short at byte \d+, in topology\.json/],
    [saved.subarray(0, 60), /header is cut short at byte 60/],
    [Buffer.concat([saved.subarray(0, 60), Buffer.alloc(32 << 20)]), /over the "JSON size" limit/],
    [String(saved).replace("format 1", "format 2"), /format 2/],
    [String(saved).replace('"files"', "files"), /header is damaged/],
  ];
  for (const [content, message] of damaged) {
    await choose(page, "A", file("work.whymiss", content));
    await page.getByRole("alert").getByText(message).waitFor();
    await showsKey(page, AFTER);
  }
});

test("back and forward retrace entries, examples, docs and the user's own files", async (t) => {
  const page = await open(t);
  const opened = (name) => page.locator(".detail h2", { hasText: name }).waitFor();
  await choosePair(page, "flag-added");
  await openEntry(page, "compression");
  await click(page, "Examples");
  await page.getByRole("link", { name: "A Pallas kernel" }).click();
  await showsKey(page, truth("keys/0.12.1-tpu/pallas").key);
  await page.getByRole("link", { name: "Docs", exact: true }).click();
  await page.locator("article h1").waitFor();

  await page.goBack();
  await showsKey(page, truth("keys/0.12.1-tpu/pallas").key);
  await page.goBack();
  await showsKey(page, AFTER, 1);
  await opened("compression");
  await page.goForward();
  await opened("computation");
});
