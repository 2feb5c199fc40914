// Follows every step of every lesson: does what its text says, and finds what it names.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { click, entryRow, openEntry, ROOT, settled, useBrowser } from "./support.js";

const { open } = useBrowser();
const lessons = JSON.parse(readFileSync(join(ROOT, "web/content/lessons.json"), "utf8"));

const sees = (selector, hasText) => (page) => page.locator(selector, { hasText }).first().waitFor();
const counts = (selector, count) => async (page) => {
  await page
    .locator(selector)
    .nth(count - 1)
    .waitFor();
  assert.equal(await page.locator(selector).count(), count);
};
const types = (label, text) => (page) => page.getByLabel(label, { exact: true }).fill(text);
const same = sees(".tree > .bar", "Same key");
const differ = sees(".tree > .bar", "Keys differ");
const detail = (text) => sees(".detail .content", text);
const changed = (text) => sees(".signature .differs", text);
const differsIn =
  (...names) =>
  async (page) => {
    await differ(page);
    const rows = page.locator(".entry.differs:not(.child)");
    assert.deepEqual(await rows.evaluateAll((all) => all.map((it) => it.dataset.entry)), names);
  };
const STEP_BARS = '.lane:has(.name[title="train_step"]) button';
const phaseEnds = (page) =>
  page
    .locator(".span[aria-pressed=true]")
    .evaluate((bar) => ["a", "b", "c"].map((it) => Number(bar.style.getPropertyValue(`--${it}`))));

const STEPS = {
  "compiles-again": [
    [counts(STEP_BARS, 4), counts(`${STEP_BARS}.repeat`, 3)],
    [changed(/tokens.*i32\[8,48\] → i32\[8,61\]/), sees(".leaf", /params.*the same/)],
    [counts(STEP_BARS, 2), sees(".leaf", /tokens.*i32\[8,64\]/)],
  ],
  "torch-guards": [
    [changed(/x.*f32\[4\] → f64\[6\]/), changed(/mode.*'a' → 'b'/)],
    [
      changed("2 → 3"),
      (page) => click(page, "Next"),
      changed("3 → 4"),
      sees(".lane small", "8 compiles"),
      (page) => page.locator(".span").last().click(),
      sees(".compile", "ran uncompiled"),
    ],
    [
      sees(".entry.open.differs", /debug.*False → True/),
      types("Find an entry", "fusion"),
      sees(".entry", "epilogue_fusion"),
    ],
  ],
  "warm-start": [
    [
      async (page) => {
        const [, lowered, compiled] = await phaseEnds(page);
        assert.ok(compiled - lowered > 5000);
      },
    ],
    [sees(".compile", "Cache hit"), sees(".compile .phases", /tracing.*lowering.*reading/)],
  ],
  key: [
    [detail("stablehlo"), (page) => openEntry(page, "compression"), detail("zstandard")],
    [sees(".hex", "0.12.1")],
    [
      differsIn("XLA flags", "compile_options"),
      sees(".entry.forks", "XLA flags"),
      types("XLA_FLAGS", "--xla_dump_to=/tmp"),
      same,
    ],
  ],
  "flag-order": [
    [counts(".flags .badge.accent", 2)],
    [same],
    [differsIn("XLA flags")],
    [differsIn("XLA flags"), detail("flag 1")],
  ],
  "excluded-flag": [
    [same],
    [differsIn("compile_options")],
    [differsIn("accelerator_config"), sees(".flags li", /device_count.*left out/)],
  ],
  "moved-line": [[same], [differsIn("computation"), detail(/0\.9.*0\.1/)]],
  "cache-path": [
    [differsIn("compile_options"), detail("cache_dir")],
    [
      sees(".result", "both runs would have one key"),
      async (page) => {
        const key = await page.locator(".key code").first().innerText();
        await types("jax_compilation_cache_dir", "/elsewhere")(page);
        await page.getByText(key).first().waitFor({ state: "detached" });
      },
      sees(".result", "both runs would have one key"),
    ],
    [same, detail("not hashed")],
  ],
  "another-host": [
    [detail("avx2")],
    [
      async (page) => {
        const field = page.getByLabel("topology.json", { exact: true });
        await field.fill((await field.inputValue()).replace('"+avx2"', '"-avx2"'));
      },
      differsIn("accelerator_config"),
    ],
    [differsIn("accelerator_config"), sees(".entry.open", "1 cpu device → 2 cpu devices")],
    [differsIn("compile_options"), sees(".entry.open", "device 0 → device 1")],
  ],
  "torch-environment": [
    [
      (page) => entryRow(page, "environment variables").getByText("recomputed").first().waitFor(),
      sees(".detail", "Inferred solutions"),
    ],
    [
      differsIn("environment"),
      (page) => click(page, "Restore TPU_MEGACORE"),
      types("XLA_FLAGS", "--xla_cpu_enable_fast_min_max=true"),
      sees(".result", "New key"),
    ],
    [differsIn("environment"), sees(".entry.differs.child", "topology")],
  ],
};

for (const { id, title, steps } of lessons) {
  test(`each step of "${title}" shows what it says`, async (t) => {
    assert.equal(STEPS[id]?.length, steps.length, "each step needs its checks");
    const page = await open(t, `#lesson=${id}`);
    for (const [index, checks] of STEPS[id].entries()) {
      await page.locator(".steps button").nth(index).click();
      await page.locator(".steps [aria-pressed=true]", { hasText: `${index + 1}` }).waitFor();
      await settled(page);
      for (const check of checks) await check(page);
      assert.equal(await page.locator(".alert, .problems").count(), 0);
    }
  });
}
