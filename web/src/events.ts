import type { Id, Point, ShapePoint } from "./types.js";

/** What every event has. The things that it names may have gone since. */
export interface StepEvent {
  /** The step that it happened in, from 1. */
  step: number;
}

/** Something that happened to a projectile. */
export interface ProjectileEvent extends StepEvent {
  /** The projectile. */
  projectile: Id;
  /** Where it happened. */
  point: Point;
}

/** A projectile has met a surface. */
export interface HitEvent extends ProjectileEvent, ShapePoint {
  /** What it met. */
  body: Id;
  /** Out of the surface. */
  normal: Point;
  /** Seconds since the scene began. */
  time: number;
  /** What the body was given, in N·s. */
  impulse: Point;
}

/** A projectile has been removed. */
export interface SpentEvent extends ProjectileEvent {
  /** Why. */
  cause: "hit" | "expired" | "intercepted" | "crushed";
}

/** Two projectiles have met. */
export interface InterceptEvent extends StepEvent {
  /** One. */
  a: Id;
  /** The other. */
  b: Id;
  /** Where they met. */
  point: Point;
  /** Seconds since the scene began. */
  time: number;
}

/** A mine has changed phase. */
export interface MineEvent extends StepEvent {
  /** The mine. */
  mine: Id;
  /** The body that it stuck to, left or was set off by, if there is one. */
  body: Id | null;
  /** Where the mine is. */
  point: Point;
}

/** A rope has met or left a body. */
export interface RopeEvent extends StepEvent {
  /** The rope. */
  rope: Id;
  /** The body. */
  body: Id;
  /** Where on the rope, in the world. */
  point: Point;
}

/** A rope or a joint has been removed. */
export interface BrokeEvent extends StepEvent {
  /** The rope or the joint. */
  entity: Id;
  /** Why. */
  cause: "overloaded" | "cut" | "shot" | "end_removed" | "too_many_pivots";
}

/** Two bodies have begun or ceased to touch. */
export interface ContactEvent extends StepEvent {
  /** One. */
  a: Id;
  /** The other. */
  b: Id;
  /** In the world. */
  point: Point;
  /** From `a` to `b`. */
  normal: Point;
  /** N·s. */
  impulse: number;
  /** The index of the shape of `a`. */
  shape_a: number;
  /** That shape's `tag`. */
  tag_a: number;
  /** The point in the coordinates of `a`. */
  local_a: Point;
  /** The index of the shape of `b`. */
  shape_b: number;
  /** That shape's `tag`. */
  tag_b: number;
  /** The point in the coordinates of `b`. */
  local_b: Point;
}

/** Something has crossed a sensor. */
export interface SensorEvent extends StepEvent, ShapePoint {
  /** The body that has the sensor. */
  sensor: Id;
  /** What crossed it. */
  entity: Id;
}

/** A body has been slowed to the world's `max_speed`. */
export interface SpeedLimitedEvent extends StepEvent {
  /** The body. */
  entity: Id;
}

/** A thing has a value that cannot be simulated. */
export interface SetAsideEvent extends StepEvent {
  /** The thing. */
  entity: Id;
  /** Which value. */
  field: string;
  /** What is wrong with it. */
  reason: string;
}

/** A destructible body has lost area. */
export interface CarvedEvent extends StepEvent {
  /** The body. */
  body: Id;
  /** How much. */
  area: number;
}

/** A piece of a destructible body has come loose. */
export interface SplitEvent extends StepEvent {
  /** What it came from. */
  body: Id;
  /** The new body. */
  piece: Id;
}

/** An emitter has fired. */
export interface FiredEvent extends StepEvent {
  /** The emitter. */
  emitter: Id;
  /** The new projectile or mine. */
  shot: Id;
}

/** A blast has reached a body. */
export interface BlastHitEvent extends StepEvent, ShapePoint {
  /** The mine or projectile that blew up, if one did. */
  source: Id | null;
  /** The body. */
  body: Id;
  /** Its nearest point. */
  point: Point;
  /** From 1 at the blast's centre to 0 at its edge. */
  strength: number;
  /** What the body was given, in N·s. */
  impulse: Point;
}

/** The record of each kind of event. */
export interface Events {
  /** A projectile meets a surface. */
  hit: HitEvent;
  /** Two projectiles meet. */
  intercept: InterceptEvent;
  /** Bodies leave a projectile no room. */
  crushed: ProjectileEvent;
  /** An explosive projectile blows up. */
  exploded: ProjectileEvent;
  /** A projectile is removed. */
  spent: SpentEvent;
  /** An emitter fires. */
  fired: FiredEvent;
  /** A mine finds a host. */
  stuck: MineEvent & ShapePoint;
  /** A mine leaves its host. */
  released: MineEvent;
  /** A mine arms. */
  armed: MineEvent;
  /** A mine is set off. */
  triggered: MineEvent;
  /** A mine blows up. */
  detonated: MineEvent;
  /** A blast reaches a body. */
  blast_hit: BlastHitEvent;
  /** A rope takes a corner. */
  wrapped: RopeEvent;
  /** A rope leaves a corner. */
  unwrapped: RopeEvent;
  /** A rope is laid through a shape, or one is put across it. */
  crossed: RopeEvent;
  /** A body runs over an end of a rope. */
  overrun: RopeEvent;
  /** A rope or a joint goes. */
  broke: BrokeEvent;
  /** Two bodies begin to touch. */
  contact_began: ContactEvent;
  /** Two bodies part. */
  contact_ended: ContactEvent;
  /** Something enters a sensor. */
  sensor_entered: SensorEvent;
  /** Something leaves a sensor. */
  sensor_left: SensorEvent;
  /** A body is slowed. */
  speed_limited: SpeedLimitedEvent;
  /** A thing is left out of the simulation. */
  set_aside: SetAsideEvent;
  /** A body loses area. */
  carved: CarvedEvent;
  /** A piece comes loose. */
  split: SplitEvent;
}

/** The name of a kind of event. */
export type EventKind = keyof Events;
