// A workload in no engine's terms, and what an engine must do with one.

export type Pair = [x: number, y: number];

/** A box by its whole size, or a disc by its radius. */
export type Part = { box: Pair; offset?: Pair } | { circle: number; offset?: undefined };

export interface Body {
  kind: "static" | "kinematic" | "dynamic";
  position: Pair;
  parts: Part[];
  angle?: number;
  velocity?: Pair;
  spin?: number;
  density?: number;
  restitution?: number;
}

export interface Plan {
  /** Downwards, in m/s². */
  gravity: number;
  steps: number;
  bodies: Body[];
  /** `x, y` of each bullet. */
  bullets: { positions: Float64Array; velocities: Float64Array };
}

export const DT = 1 / 60;
export const SUBSTEPS = 4;
export const FRICTION = 0.6;
export const BULLET = { radius: 0.02, mass: 0.001, speed: 300, maxBounces: 8 };

/** A plan in one engine. Nothing sleeps. */
export interface Simulation {
  step(): void;
  /** That of each of the plan's bodies. */
  positions(): Pair[];
  /** The bullets' hits so far. */
  hits(): number;
  free(): void;
}
