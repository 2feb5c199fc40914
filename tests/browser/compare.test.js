import assert from "node:assert/strict";
import test from "node:test";
import {
  choose,
  choosePair,
  click,
  copied,
  file,
  inputs,
  showsKey,
  truth,
  useBrowser,
} from "./support.js";

const { open } = useBrowser();

test("two runs are compared: the cause, the entry, and where the rail forks", async (t) => {
  const page = await open(t);
  await choosePair(page, "cache-dir-moved");
  const answer = await page.locator(".answer").innerText();
  assert.match(answer, /Keys differ/);
  assert.match(answer, /xla_gpu_per_fusion_autotune_cache_dir/);
  const names = (selector) =>
    page.locator(selector).evaluateAll((rows) => rows.map((row) => row.dataset.entry));
  assert.deepEqual(
    await names(".entry.differs:not(.child)"),
    truth("pairs/cache-dir-moved").differing,
  );
  assert.deepEqual(await names(".entry.forks"), ["compile_options"]);
  await page.locator(".detail", { hasText: "autotune_cache_dir" }).waitFor();
});

test("equal keys get a verdict too", async (t) => {
  const page = await open(t);
  await choosePair(page, "flag-order");
  assert.match(await page.locator(".answer h2").innerText(), /Same key/);
  assert.equal(await page.locator(".entry.differs").count(), 0);
});

test("each flag is listed once, with the run that alone has it", async (t) => {
  const page = await open(t);
  const runs = { A: "--xla_one=1 --xla_both=1", B: "--xla_other=1 --xla_both=1" };
  for (const [side, XLA_FLAGS] of Object.entries(runs)) {
    const config = { framework: "jax", jax_version: "0.6.0", env: { XLA_FLAGS } };
    await choose(page, side, file("config.json", JSON.stringify(config)));
  }
  await page.getByRole("button", { name: /^Flags/ }).click();
  await page.locator(".flags", { hasText: "B only" }).waitFor();
  const cells = page.locator(".flags .bar > :is(code, .bad)");
  const expected = ["--xla_one=1", "A only", "--xla_other=1", "B only", "--xla_both=1"];
  assert.deepEqual(await cells.allInnerTexts(), expected);
});

test("the reply is masked unless the user says otherwise", async (t) => {
  const page = await open(t);
  await choosePair(page, "cache-dir-moved");
  const reply = await copied(page, page.getByRole("button", { name: "Copy reply" }));
  assert.match(reply, /jax-cache/);
  assert.doesNotMatch(reply, /\/home\/user/);
  await click(page, "Preview");
  await page.getByLabel("Mask tokens").uncheck();
  await page.locator(".reply-text", { hasText: "/home/user/jax-cache" }).waitFor();
});

test("typing a flag gives the key of the real rerun, and undo takes it back", async (t) => {
  const page = await open(t);
  const rerun = truth("pairs/flag-added/b").key;
  await choose(page, "A", inputs("pairs/flag-added/a"));
  await click(page, "What if");
  const field = page.getByLabel("XLA_FLAGS", { exact: true });
  const original = await field.inputValue();
  await field.clear();
  await field.pressSequentially(truth("pairs/flag-added").predict.XLA_FLAGS);
  await showsKey(page, rerun, 1);
  assert.match(await page.locator(".key").nth(1).innerText(), /predicted/);

  while (await page.locator(".field.edited").count()) await click(page, "Undo");
  await page.getByText(rerun).waitFor({ state: "detached" });
  assert.equal(await field.inputValue(), original);
  while (await page.getByRole("button", { name: "Redo" }).isEnabled()) await click(page, "Redo");
  await showsKey(page, rerun, 1);
});

test("taking the flag out of run B matches run A", async (t) => {
  const page = await open(t);
  await choosePair(page, "flag-excluded-but-leaks");
  await click(page, "What if");
  await page.getByLabel("XLA_FLAGS", { exact: true }).clear();
  await page.getByText("A rerun would have the key of run A.").waitFor();
  await showsKey(page, truth("pairs/flag-excluded-but-leaks/a").key, 1);
});

test("an edited CPU topology gets a new key, and a broken one gets none", async (t) => {
  const page = await open(t, "#lesson=another-host&step=2");
  const field = page.getByLabel("topology.json", { exact: true });
  const topology = await field.inputValue();
  await field.fill(topology.replace("+avx2", "-avx2"));
  await page.locator(".result", { hasText: "Changes accelerator_config." }).waitFor();
  await field.fill(topology.slice(0, 50));
  await page.locator(".result .caution", { hasText: "topology.json" }).waitFor();
  assert.equal(await page.locator(".key").count(), 1);
});
