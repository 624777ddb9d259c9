// Writes the profile and the other readings around the scene.

import { byId, element } from "./dom.js";
import type { Player } from "./generated/playground.js";
import { bindButton } from "./keys.js";
import type { Status } from "./status.js";

const VIEW_HELP = [
  ["Wheel", "zoom"],
  ["Arrows, middle button", "pan"],
] as const;
const WATCHING_HELP = [
  ["Click", "drag"],
  ["Enter", "drop a player at the cursor"],
] as const;

/** How the latest frames went. */
export interface Pace {
  framesPerSecond: number;
  /** The mean work of a frame: its steps, its drawing and the copy to the canvas. */
  milliseconds: number;
}

function fill(table: string, rows: (Node | string)[][]): void {
  const cells = (row: (Node | string)[]) => row.map((cell) => element("td", cell));
  byId(table).replaceChildren(...rows.map((row) => element("tr", ...cells(row))));
}

function showProfile({ step, counts, systems, named }: Status, pace: Pace): void {
  const times = systems.map(([, , time]) => time);
  fill("totals", [
    ["frames a second", pace.framesPerSecond.toFixed(0)],
    ["frame", `${pace.milliseconds.toFixed(1)} ms`],
    ["step", `${times.reduce((sum, time) => sum + time, 0).toFixed(2)} ms`],
    ["steps taken", step.toLocaleString("en")],
    ...counts.map(([name, count]) => [name, count.toLocaleString("en")]),
  ]);
  const longest = Math.max(...times, 0.01);
  const bars = systems.map(([name, color, time]) => {
    const bar = element("div");
    bar.className = "bar";
    bar.style.width = `${(100 * time) / longest}%`;
    bar.style.background = `#${color.toString(16).padStart(6, "0")}`;
    return [name, bar, time.toFixed(2)];
  });
  fill("systems", bars);
  const places = named.map(([name, there, position]) => {
    return [name, there ? (position?.map((at) => at.toFixed(1)).join(", ") ?? "") : "gone"];
  });
  fill("named", places.length > 0 ? places : [["none", ""]]);
}

function showOverlays({ overlays }: Status, player: Player): void {
  const list = byId("overlays");
  overlays.forEach(([key, name, shown], index) => {
    let button = list.children[index];
    if (!button) {
      const made = element("button", name);
      made.title = key;
      bindButton(made, `Key${key}`, player);
      button = list.appendChild(made);
    }
    button.ariaPressed = String(shown);
  });
}

export function showStatus(status: Status, pace: Pace, player: Player): void {
  byId("pause").ariaPressed = String(status.paused);
  byId("slow").ariaPressed = String(status.slow);
  const help = [...(status.player || status.game ? status.help : WATCHING_HELP), ...VIEW_HELP];
  byId("help").replaceChildren(
    ...help.map(([keys, action]) => element("span", element("kbd", keys), ` ${action}`)),
  );
  if (byId("profile").hidden) return;
  showProfile(status, pace);
  showOverlays(status, player);
}

export function showTab(chosen: "profile" | "editor"): void {
  for (const name of ["profile", "editor"]) {
    byId(name).hidden = name !== chosen;
    byId(`${name}-tab`).ariaSelected = String(name === chosen);
  }
}
