import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import test from "node:test";
import {
  choose,
  click,
  copied,
  downloaded,
  entryRow,
  file,
  fixture,
  inputs,
  openEntry,
  ROOT,
  showsKey,
  truth,
  useBrowser,
} from "./support.js";

const { open } = useBrowser();
const CASE = "keys/0.12.1-cpu/transformer";
const { key, entries } = truth(CASE);

test("recorded files in the first file input give JAX's key", async (t) => {
  for (const name of [
    CASE,
    "keys/0.12.1-tpu/pallas",
    "keys/0.6.0-cpu/affine",
    "keys/0.4.20-cpu/sharded",
  ]) {
    const page = await open(t);
    await page.locator("input[type=file]").first().setInputFiles(inputs(name));
    await showsKey(page, truth(name).key);
  }
});

test("files can be dropped, under any names", async (t) => {
  const page = await open(t);
  const contents = inputs(CASE).map((path) => [...readFileSync(path)]);
  const dataTransfer = await page.evaluateHandle((contents) => {
    const transfer = new DataTransfer();
    for (const [index, bytes] of contents.entries()) {
      transfer.items.add(new File([new Uint8Array(bytes)], `attachment-${index}`));
    }
    return transfer;
  }, contents);
  await page.dispatchEvent("#run-A", "drop", { dataTransfer });
  await showsKey(page, key);
  assert.match(await page.locator("#run-A .files").innerText(), /MLIR bytecode/);
});

test("a folder can be chosen", async (t) => {
  const page = await open(t);
  await page.locator("#run-A input[webkitdirectory]").setInputFiles(fixture(`${CASE}/input`));
  await showsKey(page, key);
  await page.getByText("input/module.mlirbc", { exact: true }).waitFor();
});

test("with a file missing, the page asks for it, and takes it later", async (t) => {
  const page = await open(t);
  const isTopology = (path) => basename(path) === "topology.json";
  await choose(
    page,
    "A",
    inputs(CASE).filter((path) => !isTopology(path)),
  );
  await page.locator(".missing", { hasText: "topology.json" }).waitFor();
  await entryRow(page, "computation").getByText(entries[0].digest.slice(0, 8)).first().waitFor();
  await choose(page, "A", inputs(CASE).filter(isTopology));
  await showsKey(page, key);
  await click(page, "Remove topology.json");
  await page.locator(".missing").waitFor();
});

test("a list of files that was scrolled and cleared starts at the top again", async (t) => {
  const page = await open(t);
  const logs = Array.from({ length: 200 }, (_, number) => file(`rank-${1000 + number}.log`, ""));
  const row = (name) => page.locator("#run-A .file", { hasText: name });
  await choose(page, "A", logs);
  await page.locator("#run-A .files").evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await row("rank-1199.log").waitFor();
  await click(page, "Clear");
  await page.locator("#run-A.empty").waitFor();
  await choose(page, "A", logs);
  await row("rank-1000.log").waitFor();
});

test("each entry has JAX's digests, and downloads the bytes that give them", async (t) => {
  const page = await open(t);
  await choose(page, "A", inputs(CASE));
  await click(page, "Hashed bytes");
  const soFar = createHash("sha256");
  for (const { name, digest, cumulative } of entries) {
    assert.equal(await copied(page, entryRow(page, name).locator(".own .digest")), digest);
    assert.equal(await copied(page, entryRow(page, name).locator(".so-far .digest")), cumulative);
    await openEntry(page, name);
    await page.locator(".detail").getByText(digest).waitFor();
    const bytes = await downloaded(page, "Download");
    assert.equal(createHash("sha256").update(bytes).digest("hex"), digest);
    soFar.update(bytes);
  }
  assert.ok(key.endsWith(soFar.digest("hex")));
});

test("the keyboard moves down the chain", async (t) => {
  const page = await open(t, "#example=train-step&entry=jax_lib+version&tab=bytes");
  await page.locator(".hex", { hasText: "0.12.1" }).waitFor();
  await entryRow(page, "jax_lib version").locator(".title").focus();
  await page.keyboard.press("ArrowDown");
  await page.locator(".detail h2", { hasText: "backend version" }).waitFor();
});

test("bad files are named with their causes, and the others stay loaded", async (t) => {
  const page = await open(t);
  await choose(page, "A", inputs(CASE));
  const module = readFileSync(fixture(`${CASE}/input/module.mlirbc`));
  await choose(page, "A", [
    file("empty.pb", ""),
    file("cut.mlirbc", module.subarray(0, 900)),
    file("photo.png", [0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10, 0, 0, 0, 0]),
  ]);
  const problem = (name) => page.locator(".problems li", { hasText: name }).innerText();
  assert.match(await problem("empty.pb"), /: .*empty/);
  assert.match(await problem("cut.mlirbc"), /byte|offset/);
  assert.match(await problem("photo.png"), /: \w+/);
  await showsKey(page, key);
});

test("markup in names and flags stays text", async (t) => {
  const page = await open(t);
  const markup = "<img src=x onerror=document.title='owned'>";
  const config = JSON.parse(readFileSync(fixture(`${CASE}/input/config.json`), "utf8"));
  config.argv = ["train.py", `--xla_dump_to=${markup}`];
  await choose(page, "A", [file("config.json", JSON.stringify(config)), file(`${markup}.txt`, "")]);
  await page.getByRole("button", { name: /^Flags/ }).click();
  for (const place of [".flags", ".files", ".problems"]) {
    await page.locator(place, { hasText: markup }).waitFor();
  }
  await click(page, "Preview");
  await page.locator(".reply-text").waitFor();
  assert.equal(await page.locator("#app img").count(), 0);
});

test("the capture script downloads from the page", async (t) => {
  const page = await open(t);
  await page.getByRole("link", { name: "How to capture" }).click();
  const script = await downloaded(page, "Download whymiss_capture.py");
  assert.deepEqual(script, readFileSync(join(ROOT, "capture/whymiss_capture.py")));
});
