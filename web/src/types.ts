import type { Body, Emitter, Joint, Mine, Projectile, Rope } from "./generated/tables.js";

/** Stands for one thing in one scene. That of a thing that has gone never stands for another. */
export type Id = bigint;

/** A thing, by its id or its name. */
export type Thing = Id | string;

/** One thing or many. */
export type Things = Thing | readonly Thing[] | BigUint64Array;

/** `[x, y]`, with y up. */
export type Point = readonly [x: number, y: number];

/** The table that each list of the scene format holds. */
export interface Lists {
  /** Solid things. */
  bodies: Body;
  /** Swept discs. */
  projectiles: Projectile;
  /** Sticky proximity mines. */
  mines: Mine;
  /** Ties between bodies. */
  joints: Joint;
  /** Ropes that wrap round corners. */
  ropes: Rope;
  /** Sources of projectiles and mines. */
  emitters: Emitter;
}

/**
 * A property that can be read and written. `pose` is `x, y, angle`, and `position` and `velocity`
 * are `x, y`. The others are one number each.
 */
export type WritableProperty =
  | "pose"
  | "position"
  | "angle"
  | "velocity"
  | "gravity_scale"
  | "spin"
  | "trigger_radius"
  | "length"
  | "reel"
  | "motor_speed"
  | "walk"
  | "aim"
  | "rate";

/**
 * A property that can be read. `awake` is 0 or 1. A mine's `phase` is 0 in flight, 1 when stuck,
 * 2 when armed and 3 when triggered.
 */
export type Property =
  WritableProperty | "awake" | "mass" | "radius" | "phase" | "tension" | "force";

/** Which shapes a query can find. */
export interface Filter {
  /** The layers that it meets, as bits. Default: all. */
  mask?: number;
  /** A body that it passes over. */
  exclude?: Thing;
  /** Whether it finds sensors. Default: false. */
  sensors?: boolean;
  /** The only kind of body that it finds. */
  kind?: "static" | "kinematic" | "dynamic";
  /** Whether one-way shapes stop it only from their solid side. Default: false. */
  one_way?: boolean;
}

/** A place on one of a body's shapes. */
export interface ShapePoint {
  /** The shape's index in the body's `shapes`. */
  shape: number;
  /** The shape's `tag`. */
  tag: number;
  /** The point in the body's coordinates. */
  local: Point;
}

/** What a query found. */
export interface QueryHit extends ShapePoint {
  /** The body. */
  body: Id;
  /** On its surface. */
  point: Point;
  /** Out of its surface. */
  normal: Point;
  /** How far the ray or the cast went, or how wide the gap is. */
  distance: number;
}

/** Where a body touches another. */
export interface Contact {
  /** The other one. */
  body: Id;
  /** In the world. */
  point: Point;
  /** The way that the other one pushes. */
  normal: Point;
  /** N·s, over the last step. */
  impulse: number;
}

/** A shape to draw: everything within `radius` of `points`, and inside them if it is `closed`. */
export interface Outline {
  /** The body that it belongs to. */
  body: Id;
  /** `x, y` in the world: one point for a circle, two for a capsule, more for the rest. */
  points: Float32Array;
  /** How far the surface lies outside the points. */
  radius: number;
  /** Whether the points are a polygon, and not a line. */
  closed: boolean;
  /** Whether it is a sensor. */
  sensor: boolean;
  /** The shape's `tag`. */
  tag: number;
}
