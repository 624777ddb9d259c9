// The workloads of `benches`. `scale` multiplies the number of things.

import { type Body, BULLET, type Pair, type Part, type Plan } from "./plan.js";

const NO_BULLETS = { positions: new Float64Array(), velocities: new Float64Array() };

/** Seeded numbers in a range, by Lehmer's generator. */
function seeded(): (low: number, high: number) => number {
  let state = 20_011;
  return (low, high) => low + ((high - low) * (state = (state * 48_271) % 0x7fffffff)) / 0x7fffffff;
}

/** Every `[column, row]` of a square. */
function grid(side: number): Pair[] {
  return Array.from({ length: side * side }, (_, at) => [Math.floor(at / side), at % side]);
}

/** One island of 5,050 unit boxes. */
function pyramid(scale: number): Plan {
  const rows = Math.round(100 * Math.sqrt(scale));
  const ground: Body = { kind: "static", position: [0, -1], parts: [{ box: [2 * rows, 2] }] };
  const boxes = grid(rows)
    .filter(([row, column]) => column < rows - row)
    .map(([row, column]): Body => {
      const position: Pair = [column + (row - rows) / 2, row + 0.5];
      return { kind: "dynamic", position, parts: [{ box: [1, 1] }] };
    });
  return { gravity: 10, steps: 300, bodies: [ground, ...boxes], bullets: NO_BULLETS };
}

/** The four sides of a square about the origin. */
function walls(half: number, thickness: number): Part[] {
  return [-half, half].flatMap((out): Part[] => [
    { box: [thickness, 2 * half + 1], offset: [out, 0] },
    { box: [2 * half + 1, thickness], offset: [0, out] },
  ]);
}

/** 3,600 boxes and discs in a turning drum. */
function tumbler(scale: number): Plan {
  const [between, side] = [seeded(), Math.round(60 * Math.sqrt(scale))];
  const parts = walls(Math.max(side * 0.22, side * 0.18 + 0.5), 1);
  const drum: Body = { kind: "kinematic", position: [0, 0], spin: 0.45, parts };
  const place = (index: number) => (index - (side - 1) / 2) * 0.36;
  const grains = grid(side).map(([column, row]): Body => {
    const part: Part = (column + row) % 3 === 0 ? { circle: 0.125 } : { box: [0.25, 0.25] };
    const position: Pair = [place(column) + between(-0.02, 0.02), place(row)];
    return { kind: "dynamic", position, parts: [part] };
  });
  return { gravity: 10, steps: 500, bodies: [drum, ...grains], bullets: NO_BULLETS };
}

/** 100,000 ricochets among 2,000 thin walls and 1,000 drifting crates, one to a cell of 7 m. */
function bullets(scale: number): Plan {
  const [between, cell, obstacles] = [seeded(), 7, Math.round(3000 * scale)];
  const side = Math.ceil(Math.sqrt(obstacles)) + 1;
  const half = (side * cell) / 2;
  const anyWay = (speed: number): Pair => {
    const angle = between(0, 2 * Math.PI);
    return [speed * Math.cos(angle), speed * Math.sin(angle)];
  };
  const fence = walls(half, 0.05).map(({ offset = [0, 0], ...part }): Body => {
    return { kind: "static", position: offset, parts: [part] };
  });
  const shuffled = grid(side)
    .map((place) => ({ place, order: between(0, 1) }))
    .sort((a, b) => a.order - b.order);
  const things = shuffled.slice(0, obstacles).map(({ place: [column, row] }, index): Body => {
    const position: Pair = [(column + 0.5) * cell - half, (row + 0.5) * cell - half];
    if (index < (2 * obstacles) / 3) {
      const parts: Part[] = [{ box: [between(2, 6), 0.05] }];
      return { kind: "static", position, angle: between(0, Math.PI), parts };
    }
    const crate = { velocity: anyWay(3), spin: between(-2, 2), density: 50, restitution: 0.5 };
    return { kind: "dynamic", position, parts: [{ box: [1, 1] }], ...crate };
  });
  const count = Math.round(100_000 * scale);
  const [positions, velocities] = [new Float64Array(2 * count), new Float64Array(2 * count)];
  for (let index = 0; index < count; index++) {
    // On a border between cells, which no obstacle reaches.
    const along = between(0.5 - half, half - 0.5);
    const across = Math.floor(between(1, side)) * cell - half;
    positions.set(between(0, 1) < 0.5 ? [along, across] : [across, along], 2 * index);
    velocities.set(anyWay(BULLET.speed), 2 * index);
  }
  const bodies = [...fence, ...things];
  return { gravity: 0, steps: 60, bodies, bullets: { positions, velocities } };
}

export const WORKLOADS: Record<string, (scale: number) => Plan> = { pyramid, tumbler, bullets };
