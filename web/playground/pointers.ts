// The mouse, and fingers on the scene.

import type { Screen } from "./screen.js";
import type { Tool, Tools } from "./tools.js";

type Pixel = [x: number, y: number];

/** A finger waits this many milliseconds for a second one, so that a pinch fires no shot. */
const PINCH_WAIT = 80;
/** A press lasts at least this many milliseconds of frames, so that a step sees it. */
const SHORTEST_PRESS = 35;
const WHEEL_PIXELS_TO_DOUBLE = 400;

export class Pointers {
  #cursor: Pixel = [0, 0];
  readonly #fingers = new Map<number, Pixel>();
  /** What is asked for, and from when. */
  #wanted: { tool: Tool; from: number } | undefined;
  /** What the scene has been told of, and since when. */
  #held: { tool: Tool; since: number } | undefined;
  /** Whether the press is over, and ends once it has lasted long enough. */
  #lifted = false;

  constructor(
    readonly screen: Screen,
    readonly tools: Tools,
  ) {
    const { canvas, player } = screen;
    for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"] as const) {
      canvas.addEventListener(type, (event) => {
        if (type === "pointerdown") canvas.setPointerCapture(event.pointerId);
        if (event.pointerType === "mouse") this.#mouse(event);
        else this.#finger(event);
      });
    }
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    const wheel = (event: WheelEvent) => {
      event.preventDefault();
      const pixels = event.deltaMode === event.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
      const doublings = Math.max(-1, Math.min(-pixels / WHEEL_PIXELS_TO_DOUBLE, 1));
      player.move_camera(0, 0, ...screen.pixel(event), 2 ** doublings);
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
  }

  #mouse(event: PointerEvent): void {
    this.#cursor = this.screen.pixel(event);
    this.#lifted = event.buttons === 0;
    if (!this.#lifted) this.#wanted = { tool: { name: "Mouse", buttons: event.buttons }, from: 0 };
  }

  #finger(event: PointerEvent): void {
    const [fingers, id, pixel] = [this.#fingers, event.pointerId, this.screen.pixel(event)];
    const before = fingers.get(id);
    if (event.type === "pointerdown") {
      fingers.set(id, pixel);
      const press = { tool: this.tools.chosen, from: event.timeStamp + PINCH_WAIT };
      [this.#wanted, this.#lifted] = [fingers.size === 1 ? press : undefined, false];
    } else if (!before) {
      return;
    } else if (event.type === "pointermove") {
      fingers.set(id, pixel);
      const other = [...fingers].find(([key]) => key !== id)?.[1];
      if (other) this.#pinch(other, before, pixel);
    } else {
      fingers.delete(id);
      this.#lifted = true;
    }
    if (this.#wanted) this.#cursor = pixel;
  }

  /** Keeps what is under each of two fingers there, as one of them moves. */
  #pinch(still: Pixel, from: Pixel, to: Pixel): void {
    const gap = ([x, y]: Pixel) => Math.max(1, Math.hypot(x - still[0], y - still[1]));
    const [x, y] = [(still[0] + to[0]) / 2, (still[1] + to[1]) / 2];
    const [dx, dy] = [(to[0] - from[0]) / 2, (to[1] - from[1]) / 2];
    this.screen.player.move_camera(dx, dy, x, y, gap(to) / gap(from));
  }

  /** Tells the scene what is pressed, before the frame of time `now`. */
  apply(now: number): void {
    const { player } = this.screen;
    const last = this.#held;
    if (this.#lifted && last && now - last.since >= SHORTEST_PRESS) this.#wanted = undefined;
    const tool = this.#wanted && now >= this.#wanted.from ? this.#wanted.tool : undefined;
    this.#held = tool && { tool, since: last?.since ?? now };
    if (last?.tool.key && last.tool.key !== tool?.key) player.key(last.tool.key, false);
    if (tool?.key) player.key(tool.key, true);
    player.point(...this.#cursor, tool?.buttons ?? 0);
  }
}
