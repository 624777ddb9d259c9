// What one finger on the scene does, in place of the mouse's buttons and the keys held with them.

import { byId, element } from "./dom.js";
import type { Status } from "./status.js";

export interface Tool {
  name: string;
  /** As `MouseEvent.buttons`. */
  buttons: number;
  /** As `KeyboardEvent.code`. */
  key?: string;
}

const DRAG: Tool = { name: "Drag", buttons: 1, key: "ShiftLeft" };
const PAN: Tool = { name: "Pan", buttons: 4 };
const WATCHING: Tool[] = [DRAG, PAN, { name: "Drop a player", buttons: 0, key: "Enter" }];
const PLAYING: Tool[] = [
  { name: "Shoot", buttons: 1 },
  { name: "Mine", buttons: 0, key: "KeyQ" },
  { name: "Set off", buttons: 0, key: "KeyE" },
  { name: "Hook", buttons: 2 },
  DRAG,
  PAN,
];
const GAME: Tool[] = [
  { name: "Rocket", buttons: 1 },
  { name: "Grenade", buttons: 0, key: "KeyQ" },
  { name: "Mine", buttons: 0, key: "KeyE" },
  { name: "Rope", buttons: 2 },
  DRAG,
  PAN,
];

export class Tools {
  chosen = DRAG;
  #offered: Tool[] = [];

  /** Offers the tools that suit the scene. */
  update({ game, player }: Status): void {
    const tools = game ? GAME : player ? PLAYING : WATCHING;
    if (tools === this.#offered) return;
    this.#offered = tools;
    const buttons = tools.map((tool) => {
      const button = element("button", tool.name);
      button.addEventListener("click", () => {
        this.chosen = tool;
        for (const other of buttons) other.ariaPressed = String(other === button);
      });
      return button;
    });
    byId("tools").replaceChildren(...buttons);
    buttons[0]?.click();
  }
}
