// npm run bench:frames -- [SCENE]: the playground's frame rate in headless Chromium.

import { join } from "node:path";
import { launch, serve } from "../scripts/browser.js";
import { WEB } from "../scripts/cargo.js";

/** The battle has grown to its full size by then. */
const WARM_UP_SECONDS = 15;
const SECONDS = 10;

const [browser, site] = await Promise.all([launch(), serve(join(WEB, "playground/dist"))]);
const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
await page.goto(`${site.url}#${process.argv[2] ?? "battle"}`);
await page.waitForTimeout(1000 * WARM_UP_SECONDS);
const steps = async () => {
  const row = await page.locator("#totals tr", { hasText: "steps taken" }).innerText();
  return Number(row.replace(/\D/g, ""));
};
const before = await steps();
const gaps = await page.evaluate(async (seconds) => {
  const times = [await new Promise<number>(requestAnimationFrame)];
  const end = performance.now() + 1000 * seconds;
  while (performance.now() < end) times.push(await new Promise(requestAnimationFrame));
  return times.slice(1).map((time, index) => time - (times[index] ?? NaN));
}, SECONDS);
const stepRate = ((await steps()) - before) / SECONDS;
const late = gaps.filter((gap) => gap > 25).length;
console.log(
  `${(gaps.length / SECONDS).toFixed(1)} frames and ${stepRate.toFixed(0)} steps a second`,
);
console.log(`${late} of ${gaps.length} frames took over 25 ms. The profile now shows:`);
console.log(await page.locator("#totals").innerText());
await browser.close();
await site.close();
