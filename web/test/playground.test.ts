// Plays the built site in headless Chromium. Screenshots go to target/screenshots.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test, type TestContext } from "node:test";
import type { Page } from "playwright-core";
import { launch, serve } from "../scripts/browser.js";
import { WEB } from "../scripts/cargo.js";
import { near } from "./near.js";

const DESKTOP = { viewport: { width: 1280, height: 720 } };
const PHONE = {
  viewport: { width: 390, height: 750 },
  deviceScaleFactor: 2,
  hasTouch: true,
  isMobile: true,
};

/** The view is fitted to the floor, whose top is at y = 0. */
const ROOM = `{"bodies": [
  {"kind": "static", "position": [0, -0.5], "shapes": [{"box": [20, 1]}]},
  {"name": "player", "position": [0, 0.5], "lock_rotation": true, "shapes": [{"circle": 0.5}]}
]}`;

const [browser, site] = await Promise.all([launch(), serve(join(WEB, "playground/dist"))]);
after(() => Promise.all([browser.close(), site.close()]));

/** The test fails if the page logs an error or asks another server for anything. */
async function open(context: TestContext, device: typeof DESKTOP, scene: string): Promise<Page> {
  const page = await browser.newPage(device);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
  page.on("request", (asked) => asked.url().startsWith(site.url) || faults.push(asked.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${site.url}#${scene}`);
  await page.locator("#notice").waitFor({ state: "hidden" });
  return page;
}

async function shoot(page: Page, name: string): Promise<void> {
  await page.screenshot({ path: join(WEB, "target/screenshots", `${name}.png`) });
}

/** The numbers in a row of the profile, once they pass a test. */
async function reading(
  page: Page,
  row: string,
  wanted: (first: number, second: number) => boolean,
) {
  const cell = page.locator(`:is(#totals, #named) td:first-child:text-is("${row}") + td`);
  for (let tries = 0; ; tries++) {
    const text = await cell.innerText();
    const [first = NaN, second = NaN] = text
      .split(", ")
      .map((it) => parseFloat(it.replace(",", "")));
    if (wanted(first, second)) return [first, second] as const;
    assert.ok(tries < 600, `${row} stays at ${text}`);
    await page.waitForTimeout(100);
  }
}

async function type(page: Page, text: string): Promise<void> {
  await page.getByRole("tab", { name: "Editor" }).click();
  await page.locator(".cm-content").click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

async function play(page: Page, text: string, name: string): Promise<void> {
  await type(page, text);
  // The last scene may have the name too. The draft is stored as it begins to play.
  await page.waitForFunction((draft) => localStorage.getItem("limpet2d.draft") === draft, text);
  await page.getByRole("tab", { name: "Profile" }).click();
  await page.locator("#named").getByText(name, { exact: true }).waitFor();
  await page.locator("canvas").focus();
  await page.evaluate(() => scrollTo(0, 0));
}

/** How many of the canvas's pixels have a colour. */
function pixelsOf(page: Page, color: number): Promise<number> {
  return page.locator("canvas").evaluate((canvas: HTMLCanvasElement, wanted) => {
    const image = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height);
    const view = new DataView(image?.data.buffer ?? new ArrayBuffer(0));
    let count = 0;
    for (let at = 0; at < view.byteLength; at += 4) count += +(view.getUint32(at) >>> 8 === wanted);
    return count;
  }, color);
}

const PLAYER_COLOR = 0xf6f2e4;
const EARTH_COLOR = 0x3d3229;
const SCENERY_COLOR = 0x212b3d;

test("every scene of the menu plays and is drawn", async (context) => {
  const page = await open(context, DESKTOP, "");
  const names = await page.locator("option").allInnerTexts();
  assert.equal(names.length, 13);
  for (const name of names) {
    await page.keyboard.press("p");
    await page.locator("#pause[aria-pressed=true]").waitFor();
    await page.selectOption("#scenes", name);
    await page.locator("#pause[aria-pressed=false]").waitFor();
    await page.getByRole("tab", { name: "Profile" }).click();
    await reading(page, "steps taken", (steps) => steps >= 20);
    const ground = name === "hills" ? EARTH_COLOR : SCENERY_COLOR;
    assert.ok((await pixelsOf(page, ground)) > 100, name);
    assert.ok((await page.locator("#systems tr").count()) >= 5, name);
    await shoot(page, name);
  }
});

test("the keys and the mouse play, and the buttons work the clock", async (context) => {
  const page = await open(context, DESKTOP, "draft");
  await play(page, ROOM, "player");
  await page.keyboard.down("d");
  await reading(page, "player", (x) => x > 0.5);
  await page.keyboard.up("d");
  await page.keyboard.down("q");
  await page.mouse.move(500, 400);
  await page.keyboard.up("q");
  await reading(page, "mines", (mines) => mines === 1);
  await page.mouse.click(500, 100);
  await reading(page, "projectiles", (shots) => shots >= 1);
  for (const name of ["Pause", "Restart"]) await page.getByRole("button", { name }).click();
  await reading(page, "steps taken", (steps) => steps === 0);
  await page.getByRole("button", { name: "Step" }).click();
  await reading(page, "steps taken", (steps) => steps === 1);
  near(await reading(page, "player", () => true), [0, 0.5]);
});

test("a fault is shown at its line and column, and the old scene plays on", async (context) => {
  const page = await open(context, DESKTOP, "swing.toml");
  await type(page, '[[bodies]]\n# A ball.\nname = "💥"\nshapes = [{ circle = 1, frction = 0 }]\n');
  await page.getByText("Line 4, column 25 has a fault").waitFor();
  assert.equal(
    await page
      .locator(".cm-lintRange-error")
      .allInnerTexts()
      .then((all) => all.join("")),
    "frction",
  );
  assert.match(await page.locator(".fault").innerText(), /the nearest is `friction`/);
  await shoot(page, "fault");
  await type(page, '{"bodies": [\n  {"name": "💥💥💥💥", "shapes": [{"circle": -12}]}\n]}');
  await page.getByText("Line 2").waitFor();
  assert.equal(await page.locator(".cm-lintRange-error").innerText(), "-12");
  await page.getByRole("tab", { name: "Profile" }).click();
  await reading(page, "ropes", (ropes) => ropes === 1);

  await type(page, "[[bodies]]\nshapes = [{ circle = 1 }]\n");
  await page.getByText("This text is playing").waitFor();
  assert.equal(await page.locator(".fault").count(), 0);
  await page.keyboard.type("lock_");
  await page.getByRole("option", { name: "lock_rotation" }).waitFor();
  await page.getByText("Line 3").waitFor();
  await page.reload();
  await page.locator(".cm-line", { hasText: "lock_" }).waitFor();
});

test("a scene's names stay text", async (context) => {
  const page = await open(context, DESKTOP, "draft");
  const name = "<img src=x onerror=document.title=1>";
  const body = `{"name": "${name}", "kind": "static", "shapes": [{"circle": 1}]}`;
  await play(page, `{"bodies": [${body}]}`, name);
  await type(page, `{"bodies": [${body}], "script": [{"step": 1, "despawn": "${name}!"}]}`);
  await page.locator(".fault", { hasText: name }).waitFor();
  await page.locator(".cm-lint-marker-error").hover();
  await page.locator(".cm-diagnosticText", { hasText: name }).waitFor();
  await shoot(page, "names");
  await page.goto(`${site.url}#${name}`);
  await page.waitForURL(/#battle$/);
  assert.equal(await page.locator("img[src=x]").count(), 0);
  assert.equal(await page.title(), "Limpet2D playground");
});

test("fingers run, shoot and pinch", async (context) => {
  const page = await open(context, PHONE, "draft");
  await play(page, ROOM, "player");
  const session = await page.context().newCDPSession(page);
  const touch = (type: "touchStart" | "touchMove" | "touchEnd", ...points: number[][]) => {
    const touchPoints = points.map(([x = 0, y = 0], id) => ({ x, y, id }));
    return session.send("Input.dispatchTouchEvent", { type, touchPoints });
  };
  const canvas = await page.locator("canvas").boundingBox();
  const left = await page.getByRole("button", { name: "Run left" }).boundingBox();
  assert.ok(canvas && left && left.y + left.height <= PHONE.viewport.height);
  const [x, y] = [canvas.width / 2, canvas.y + canvas.height / 2];

  await page.getByRole("button", { name: "Shoot" }).waitFor();
  const before = await pixelsOf(page, PLAYER_COLOR);
  await touch("touchStart", [x - 30, y], [x + 30, y]);
  await touch("touchMove", [x - 90, y], [x + 90, y]);
  await touch("touchEnd");
  const [steps] = await reading(page, "steps taken", () => true);
  await reading(page, "steps taken", (later) => later > steps + 20);
  // Three times as wide is nine times the area, and a little more as the rim stays thin.
  const growth = (await pixelsOf(page, PLAYER_COLOR)) / before;
  assert.ok(growth > 8.5 && growth < 13, `${growth}`);
  assert.equal((await reading(page, "projectiles", () => true))[0], 0);

  await touch("touchStart", [left.x + 20, left.y + 20]);
  await reading(page, "player", (x) => x < -0.5);
  await touch("touchEnd");
  await page.touchscreen.tap(x, canvas.y + 20);
  await reading(page, "projectiles", (shots) => shots >= 1);
  await page.getByRole("button", { name: "Mine" }).tap();
  await page.touchscreen.tap(x, y);
  await reading(page, "mines", (mines) => mines === 1);
});

test("the game fits a phone either way up", async (context) => {
  const page = await open(context, PHONE, "hills");
  await page.getByRole("button", { name: "Rocket" }).waitFor();
  for (const [name, width, height] of [
    ["portrait", 390, 750],
    ["landscape", 800, 360],
  ] as const) {
    await page.setViewportSize({ width, height });
    const [steps] = await reading(page, "steps taken", () => true);
    await reading(page, "steps taken", (later) => later > steps + 20);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    const jump = await page.getByRole("button", { name: "Jump" }).boundingBox();
    assert.ok(jump && jump.y + jump.height <= height, name);
    await shoot(page, name);
  }
  await page.setViewportSize(PHONE.viewport);
  await page.getByRole("tab", { name: "Editor" }).tap();
  await page.getByText("This text is playing").waitFor();
  await shoot(page, "phone editor");
});
