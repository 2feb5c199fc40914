import assert from "node:assert/strict";
import test from "node:test";
import {
  choose,
  chooseCase,
  click,
  file,
  openEntry,
  settled,
  showsKey,
  truth,
  useBrowser,
} from "./support.js";

const { open } = useBrowser();
const CASE = "keys/0.12.1-cpu/affine";

async function loaded(t) {
  const page = await open(t);
  await chooseCase(page, CASE);
  return page;
}

const dieOnNextQuestion = (page) =>
  page.workers()[0].evaluate(() => {
    wasm_bindgen.PageWorker.prototype.handle = () => {
      throw new RangeError("Maximum call stack size exceeded");
    };
  });

test("a worker that dies on a file is restarted without it", async (t) => {
  const page = await loaded(t);
  await page.workers()[0].evaluate(() => {
    Uint8Array.prototype.set = new Proxy(Uint8Array.prototype.set, {
      apply(set, memory, [bytes, offset]) {
        if (bytes.length === "some text".length) throw new WebAssembly.RuntimeError("unreachable");
        return set.call(memory, bytes, offset);
      },
    });
  });
  await choose(page, "A", [file("fatal.log", "some text"), file("later.log", "")]);
  await page
    .getByRole("alert")
    .getByText(/stopped on fatal\.log \(unreachable\)/)
    .waitFor();
  await page.locator(".problems", { hasText: "later.log" }).waitFor();
  assert.equal(await page.locator(".file").count(), 5);
  await click(page, "Hashed bytes");
  await page.locator(".hex", { hasText: "4d 4c ef 52" }).waitFor();
});

test("a worker that dies on a question is restarted with every file", async (t) => {
  const page = await loaded(t);
  await page.locator(".sections").waitFor();
  await dieOnNextQuestion(page);
  await openEntry(page, "compile_options");
  await page.locator(".detail", { hasText: "Maximum call stack size exceeded" }).waitFor();
  await openEntry(page, "computation");
  await page.locator(".detail .section").first().waitFor();
});

for (const [button, place] of Object.entries({
  "Hashed bytes": ".detail",
  "What if": ".detail",
  Preview: "dialog",
})) {
  test(`"${button}" says why it has nothing to show`, async (t) => {
    const page = await loaded(t);
    await page.locator(".sections").waitFor();
    await dieOnNextQuestion(page);
    await click(page, button);
    await page.locator(place, { hasText: "Maximum call stack size exceeded" }).waitFor();
  });
}

test("a long read shows its progress, and can be cancelled", async (t) => {
  const page = await loaded(t);
  await page.evaluate(() => {
    const lines = new Blob(["step 1: loss 0.5\n".repeat(1_000_000)]);
    const transfer = new DataTransfer();
    transfer.items.add(new File(Array(1000).fill(lines), "endless.log"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer: transfer, bubbles: true }));
  });
  await page.getByText(/Reading endless\.log: .* of 17\.0 GB/).waitFor();
  await click(page, "Cancel");
  await page.getByRole("alert").getByText("endless.log not loaded").waitFor();
  await settled(page);
  assert.equal(await page.locator(".file").count(), 4);
  await showsKey(page, truth(CASE).key);
});
