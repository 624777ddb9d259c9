import type { EventKind } from "./events.js";
import type { Point } from "./types.js";

/**
 * A thing as the report has it. Its kind decides which keys it has. Another thing appears as its
 * name, or else as a number that is no id.
 */
export interface State {
  /** Of a body, a projectile or a mine. */
  position?: Point;
  /** Of a body, a projectile or a mine. */
  velocity?: Point;
  /** Of a body. */
  angle?: number;
  /** Of a body. */
  spin?: number;
  /** Of a body. */
  mass?: number;
  /** Of a body. */
  awake?: boolean;
  /** Of a body's solid shapes. */
  area?: number;
  /** The named bodies that a body touches. */
  touching?: string[];
  /** The body that a character stands on. */
  ground?: string | number | null;
  /** That of a character's ground. */
  normal?: Point | null;
  /** The bodies to a character's left and right. */
  walls?: [string | number | null, string | number | null];
  /** A mine's phase. */
  state?: "flying" | "stuck" | "armed" | "triggered";
  /** The body that a mine is stuck to. */
  host?: string | number | null;
  /** A rope's ends and pivots. */
  path?: Point[];
  /** The most that a rope allows. */
  length?: number | null;
  /** A rope's greatest, in newtons. */
  tension?: number;
  /** That of each of a rope's spans. */
  tensions?: number[];
  /** On a joint, in newtons. */
  force?: number;
  /** An emitter's shots so far. */
  fired?: number;
}

/** What `limpet2d run --json` prints. */
export interface Report {
  /** The steps since the scene was made or restored. */
  steps: number;
  /** The steps since it first began. */
  total_steps: number;
  /** How many threads it runs on. */
  threads: number;
  /** The vector instructions that it uses. */
  simd: string;
  /** 16 hexadecimal digits that digest its state. */
  hash: string;
  /** How many things it has now. */
  counts: Record<"bodies" | "awake" | "projectiles" | "mines" | "ropes" | "joints", number>;
  /** How many events of each kind those steps had. */
  events: Record<Exclude<EventKind, "fired" | "spent" | "blast_hit">, number>;
  /** The milliseconds that a step took. */
  step_ms: Record<"mean" | "p50" | "p99" | "max", number>;
  /** Each system's mean milliseconds a step. */
  systems_ms: Record<string, number>;
  /** The share of the time, from 0 to 1, that only one thread could have worked on. */
  serial_share: number;
  /** The state of each named thing, or `null` if it has gone. */
  entities: Record<string, State | null>;
}
