// What if claims only what it knows.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import {
  choose,
  chooseCase,
  click,
  file,
  fixture,
  showsKey,
  truth,
  useBrowser,
} from "./support.js";

const { open } = useBrowser();
const field = (page, name) => page.getByLabel(name, { exact: true });
const result = (page, hasText) => page.locator(".result", { hasText }).waitFor();

test("a topology that is empty, mistyped or impossible gets a reason and no key", async (t) => {
  const page = await open(t, "#example=train-step&tab=what-if");
  const topology = await field(page, "topology.json").inputValue();
  const refused = [
    ["", /empty/],
    [topology.replace('"features"', '"feature"'), /line \d+: there is no key "feature"/],
    [topology.replace(/"id": 0/, '"id": 7'), /device 7/],
    [topology.replace(/\s*}\s*$/, ",}"), /line \d+: nothing follows the comma/],
  ];
  for (const [text, reason] of refused) {
    await field(page, "topology.json").fill(text);
    await result(page, reason);
    assert.equal(await page.locator(".result .badge").count(), 0);
  }
});

test("another process, where only the fingerprint is known, cannot be told", async (t) => {
  const page = await open(t, "#example=pallas&tab=what-if");
  const topology = await field(page, "topology.json").inputValue();
  await field(page, "topology.json").fill(topology.replace(/("process_index": )0/, "$11"));
  await result(page, "Cannot tell");
});

test("a variable that the run has set shows its value, and can be unset", async (t) => {
  const page = await open(t);
  const config = { framework: "jax", jax_version: "0.6.0", env: { JAX_ENABLE_X64: "1" } };
  await choose(page, "A", file("config.json", JSON.stringify(config)));
  await click(page, "What if");
  await page.getByLabel("Find a setting").fill("JAX_ENABLE_X64");
  assert.equal(await field(page, "JAX_ENABLE_X64").inputValue(), "1");
  await click(page, "Unset JAX_ENABLE_X64");
  await page.locator(".field.edited", { hasText: "JAX_ENABLE_X64" }).waitFor();
});

test("a finding's fix is tried on both runs", async (t) => {
  const page = await open(t, "#example=cache-path");
  await click(page, "Try this fix");
  await result(page, "both runs would have one key");
  await click(page, "Edit A");
  await result(page, "New key");
});

test("the search knows XLA's flags, and says when nothing or more matches", async (t) => {
  const page = await open(t, "#example=train-step&tab=what-if");
  const search = page.getByLabel("Find a setting");
  await search.pressSequentially("no such thing");
  assert.equal(await search.inputValue(), "no such thing");
  await page.getByText("No option, variable or flag matches.").waitFor();
  await search.fill("xla_gpu");
  await page.getByText(/\d+ more match/).waitFor();
  await search.fill("xla_cpu_enable_fast_math");
  await click(page, "Add to XLA_FLAGS");
  assert.equal(await field(page, "XLA_FLAGS").inputValue(), "--xla_cpu_enable_fast_math=");
});

test("Ctrl+Z in a text box undoes the text, and no edit", async (t) => {
  const page = await open(t, "#example=train-step&tab=what-if");
  await field(page, "XLA_FLAGS").fill("--xla_cpu_enable_fast_math=true");
  await result(page, "New key");
  await page.getByLabel("Find a setting").pressSequentially("x");
  await page.keyboard.press("ControlOrMeta+z");
  assert.equal(await page.getByLabel("Find a setting").inputValue(), "");
  await result(page, "New key");
  await showsKey(page, truth("pairs/constant/a").key);
});

test("a recorded topology of several devices gives the key of that run", async (t) => {
  const page = await open(t);
  await chooseCase(page, "pairs/device-count/a");
  await click(page, "What if");
  const topology = readFileSync(fixture("pairs/device-count/b/input/topology.json"), "utf8");
  await field(page, "topology.json").fill(topology);
  await showsKey(page, truth("pairs/device-count/b").key, 1);
  await field(page, "XLA_FLAGS").fill("--xla_force_host_platform_device_count=4");
  await page
    .getByText(/4 CPU devices/)
    .first()
    .waitFor();
});

test("turning the cache off is not called the same key", async (t) => {
  const page = await open(t, "#example=train-step&tab=what-if");
  await page.getByLabel("Find a setting").fill("JAX_ENABLE_COMPILATION_CACHE=false");
  await page.getByRole("button", { name: "Set", exact: true }).first().click();
  await result(page, "Cache off");
  assert.equal(await page.getByText("Same key").count(), 0);
});

test("the search keeps a typed value, and finds the flags that the run has", async (t) => {
  const page = await open(t, "#example=two-flags&tab=what-if");
  await page.getByLabel("Find a setting").fill("expensive_passes");
  assert.match(await field(page, "XLA_FLAGS").inputValue(), /expensive_passes=true/);
  await page.getByLabel("Find a setting").fill("--xla_cpu_enable_fast_math=false");
  await click(page, "Change in XLA_FLAGS");
  assert.match(await field(page, "XLA_FLAGS").inputValue(), /passes=true --\w+_fast_math=false$/);
});
