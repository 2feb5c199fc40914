// ./dev package unpacks the site's zip in the folder $SITE.

import test from "node:test";
import { showsKey, truth, useBrowser } from "../browser/support.js";

const shared = useBrowser(process.env.SITE);

test("the unpacked site works on a static host", async (t) => {
  const page = await shared.blank(t);
  await page.goto(`${shared.site.url}#example=train-step`);
  await showsKey(page, truth("pairs/constant/a").key);
});
