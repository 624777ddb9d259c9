// Bullets written by hand for an engine that has none: typed arrays, a grid and closed-form sweeps.
// Bodies are taken to be still during a step, and a bullet's corners to be square.

/* eslint-disable @typescript-eslint/no-non-null-assertion -- every index is in range */

import { BULLET, DT, type Plan } from "./plan.js";

/** Metres. A cell lists the boxes that a step's flight can meet if its middle is in the cell. */
const CELL = 2.5;
const REACH = 0.55 * BULLET.speed * DT;
/** A box is `x, y, cos, sin, half width, half height, vx, vy, spin`. */
const STRIDE = 9;

export class Flock {
  hits = 0;
  /** The impulse `x, y` and the angular impulse that the last flight gave each body. */
  readonly pushes: Float64Array;
  readonly #boxes: Float64Array;
  readonly #positions: Float64Array;
  readonly #velocities: Float64Array;
  readonly #half: number;
  readonly #side: number;
  /** For each cell, its boxes: first the static ones, up to `#fixed`, then the moving ones. */
  readonly #cells: Uint16Array;
  readonly #counts: Uint8Array;
  readonly #fixed: Uint8Array;
  readonly #room = 16;
  /** What `#sweep` found. */
  readonly #hit = { box: -1, time: 0.5, x: 0.5, y: 0.5 };

  constructor({ bodies, bullets }: Plan) {
    this.#positions = bullets.positions.slice();
    this.#velocities = bullets.velocities.slice();
    this.pushes = new Float64Array(3 * bodies.length);
    this.#boxes = new Float64Array(STRIDE * bodies.length);
    this.#half = Math.max(...bodies.map(({ position }) => position[0])) + REACH;
    this.#side = Math.ceil((2 * this.#half) / CELL);
    this.#cells = new Uint16Array(this.#side ** 2 * this.#room);
    this.#counts = new Uint8Array(this.#side ** 2);
    bodies.forEach(({ kind, position: [x, y], angle = 0, parts: [part] }, index) => {
      if (!part || !("box" in part)) throw new Error("bullets meet only boxes");
      const halves = part.box.map((size) => size / 2 + BULLET.radius);
      this.#boxes.set(halves, STRIDE * index + 4);
      if (kind === "static") this.place(index, x, y, angle, 0, 0, 0);
    });
    this.#fixed = this.#counts.slice();
  }

  #cell(at: number): number {
    return Math.max(0, Math.min(((at + this.#half) / CELL) | 0, this.#side - 1));
  }

  /** Says where a moving body is. Call it for each before each flight. */
  place(body: number, x: number, y: number, angle: number, vx: number, vy: number, spin: number) {
    const boxes = this.#boxes;
    const at = STRIDE * body;
    const cos = Math.cos(angle);
    const sin = Math.sin(angle);
    boxes[at] = x;
    boxes[at + 1] = y;
    boxes[at + 2] = cos;
    boxes[at + 3] = sin;
    boxes[at + 6] = vx;
    boxes[at + 7] = vy;
    boxes[at + 8] = spin;
    const width = Math.abs(cos) * boxes[at + 4]! + Math.abs(sin) * boxes[at + 5]! + REACH;
    const height = Math.abs(sin) * boxes[at + 4]! + Math.abs(cos) * boxes[at + 5]! + REACH;
    for (let row = this.#cell(y - height); row <= this.#cell(y + height); row++) {
      for (let column = this.#cell(x - width); column <= this.#cell(x + width); column++) {
        const cell = row * this.#side + column;
        if (this.#counts[cell] === this.#room) throw new Error("a cell is full");
        this.#cells[cell * this.#room + this.#counts[cell]!++] = body;
      }
    }
  }

  /** Finds the first box that a bullet enters within `time` seconds. */
  #sweep(x: number, y: number, vx: number, vy: number, time: number): void {
    const boxes = this.#boxes;
    const hit = this.#hit;
    const cell = this.#cell(y + (vy * time) / 2) * this.#side + this.#cell(x + (vx * time) / 2);
    hit.box = -1;
    hit.time = time;
    for (let slot = cell * this.#room, end = slot + this.#counts[cell]!; slot < end; slot++) {
      const box = this.#cells[slot]!;
      const at = STRIDE * box;
      const cos = boxes[at + 2]!;
      const sin = boxes[at + 3]!;
      const dx = x - boxes[at]!;
      const dy = y - boxes[at + 1]!;
      const acrossPace = 1 / (cos * vy - sin * vx);
      const acrossTime = (sin * dx - cos * dy) * acrossPace;
      const acrossSpan = boxes[at + 5]! * Math.abs(acrossPace);
      if (acrossTime + acrossSpan < 0 || acrossTime - acrossSpan > hit.time) continue;
      const alongPace = 1 / (cos * vx + sin * vy);
      const alongTime = -(cos * dx + sin * dy) * alongPace;
      const alongSpan = boxes[at + 4]! * Math.abs(alongPace);
      const onFace = acrossTime - acrossSpan > alongTime - alongSpan;
      const enter = onFace ? acrossTime - acrossSpan : alongTime - alongSpan;
      if (enter < 0 || enter >= hit.time) continue;
      if (enter > acrossTime + acrossSpan || enter > alongTime + alongSpan) continue;
      hit.box = box;
      hit.time = enter;
      hit.x = onFace ? -sin : cos;
      hit.y = onFace ? cos : sin;
    }
  }

  fly(): void {
    const positions = this.#positions;
    const velocities = this.#velocities;
    const boxes = this.#boxes;
    const hit = this.#hit;
    const pushes = this.pushes.fill(0);
    for (let bullet = 0; bullet < positions.length; bullet += 2) {
      let x = positions[bullet]!;
      let y = positions[bullet + 1]!;
      let vx = velocities[bullet]!;
      let vy = velocities[bullet + 1]!;
      for (let bounces = 0, left = DT; bounces < BULLET.maxBounces; bounces++) {
        this.#sweep(x, y, vx, vy, left);
        x += vx * hit.time;
        y += vy * hit.time;
        if (hit.box < 0) break;
        left -= hit.time;
        const at = STRIDE * hit.box;
        const lever = (x - boxes[at]!) * hit.y - (y - boxes[at + 1]!) * hit.x;
        const closing = (vx - boxes[at + 6]!) * hit.x + (vy - boxes[at + 7]!) * hit.y;
        const lost = 2 * (closing - boxes[at + 8]! * lever);
        vx -= lost * hit.x;
        vy -= lost * hit.y;
        pushes[3 * hit.box]! += BULLET.mass * lost * hit.x;
        pushes[3 * hit.box + 1]! += BULLET.mass * lost * hit.y;
        pushes[3 * hit.box + 2]! += BULLET.mass * lost * lever;
        this.hits += 1;
      }
      positions[bullet] = x;
      positions[bullet + 1] = y;
      velocities[bullet] = vx;
      velocities[bullet + 1] = vy;
    }
    this.#counts.set(this.#fixed);
  }
}
