// Starts the playground, and plays its frames.

import { byId } from "./dom.js";
import instantiate, { Player } from "./generated/playground.js";
import wasm from "./generated/playground_bg.wasm?url";
import { bindKeys } from "./keys.js";
import { bindLibrary } from "./library.js";
import { showStatus } from "./panels.js";
import { Pointers } from "./pointers.js";
import { Screen } from "./screen.js";
import type { Status } from "./status.js";
import { Tools } from "./tools.js";

/** Milliseconds between updates of the panels. */
const PANEL_PERIOD = 250;

function stop(error: unknown): void {
  byId("notice").hidden = false;
  byId("notice").textContent = `The playground has stopped. ${String(error)}`;
  console.error(error);
}

async function start(): Promise<void> {
  const { memory } = await instantiate({ module_or_path: wasm });
  const player = Player.empty();
  const screen = new Screen(byId("canvas") as HTMLCanvasElement, player, memory);
  const tools = new Tools();
  const pointers = new Pointers(screen, tools);
  bindKeys(player);
  bindLibrary(player);
  byId("notice").hidden = true;

  let last = performance.now();
  let tally = { since: last - PANEL_PERIOD, frames: 0, work: 0 };
  const frame = (now: number) => {
    const began = performance.now();
    pointers.apply(now);
    screen.frame((now - last) / 1000);
    last = now;
    tally.frames += 1;
    tally.work += performance.now() - began;
    if (now - tally.since < PANEL_PERIOD) return;
    const status = JSON.parse(player.status()) as Status;
    const framesPerSecond = (1000 * tally.frames) / (now - tally.since);
    showStatus(status, { framesPerSecond, milliseconds: tally.work / tally.frames }, player);
    tools.update(status);
    tally = { since: now, frames: 0, work: 0 };
  };
  for (;;) frame(await new Promise(requestAnimationFrame));
}

start().catch(stop);
