// Uses the npm package as a dependant would. ./dev package installs it in the folder $PROJECT.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { chooseCase, inputs, ROOT, truth, useBrowser } from "../browser/support.js";

const { PROJECT } = process.env;
const shared = useBrowser(PROJECT);
const [A, B] = ["pairs/constant/a", "pairs/constant/b"];

function run(name, source, ...command) {
  writeFileSync(join(PROJECT, name), source);
  return execFileSync(command[0], [...command.slice(1), name], { cwd: PROJECT, encoding: "utf8" });
}

const diffInNode = () =>
  run(
    "use.mjs",
    `import { readFileSync } from "node:fs";
     import { diff } from "whymiss";
     const read = (paths) => paths.map((name) => ({ name, content: readFileSync(name) }));
     const [a, b] = ${JSON.stringify([inputs(A), inputs(B)])};
     console.log(JSON.stringify(await diff(read(a), [...read(b), { name: "empty", content: "" }])));`,
    process.execPath,
  );

test("diff works in Node", () => {
  const { verdict, lookups, pairs, problems } = JSON.parse(diffInNode());
  assert.equal(verdict, "different");
  assert.deepEqual(
    lookups.map(({ key }) => key),
    [truth(A).key, truth(B).key],
  );
  assert.deepEqual(pairs[0].differing, truth("pairs/constant").differing);
  assert.equal(problems[0].file, "empty");
});

test("the types describe a real report, field for field", () => {
  const source = `import { type Report, inspect } from "whymiss";
    export const recorded: Report = ${diffInNode()};
    export const key: string | null = (await inspect([{ name: "a", content: "" }])).lookups[0].key;
    // @ts-expect-error
    inspect("a path");`;
  const tsc = join(ROOT, "node_modules/.bin/tsc");
  assert.equal(run("use.mts", source, tsc, "--strict", "--noEmit", "--module", "nodenext"), "");
});

test("inspect works in a browser", async (t) => {
  writeFileSync(
    join(PROJECT, "index.html"),
    `<p id="run-A"><input type="file" multiple></p><p class="key"><code></code></p>
     <script type="module">
       import { inspect } from "./node_modules/whymiss/browser.js";
       document.querySelector("input").onchange = async ({ target }) => {
         document.querySelector("code").textContent = (await inspect([...target.files])).lookups[0].key;
       };
     </script>`,
  );
  const page = await shared.blank(t);
  await page.goto(shared.site.url);
  await chooseCase(page, A);
});
