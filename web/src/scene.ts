import * as check from "./check.js";
import type { EventKind, Events } from "./events.js";
import type { Run } from "./generated/limpet2d_web.js";
import type { Action, SceneFile, Shape } from "./generated/tables.js";
import { engine } from "./init.js";
import { records } from "./records.js";
import type { Report, State } from "./report.js";
import type {
  Contact,
  Filter,
  Id,
  Lists,
  Outline,
  Point,
  Property,
  QueryHit,
  Thing,
  Things,
  WritableProperty,
} from "./types.js";

/** Hands the constructor a run that was made otherwise than from tables. */
const ADOPT = Symbol();

/**
 * A world and its simulation. Units are metres, kilograms, seconds and radians, and y is up.
 *
 * A call that throws has changed nothing. Whatever a call returns is a copy, and yours to keep.
 */
export class Scene {
  #held: Run | undefined;

  /** Builds a scene from what a scene file would hold. */
  constructor(tables: SceneFile = {}) {
    const adopted = (tables as { [ADOPT]?: Run } | null)?.[ADOPT];
    this.#held = adopted ?? engine().from_tables(check.json("scene", tables));
  }

  static #of(run: Run): Scene {
    return new Scene({ [ADOPT]: run } as SceneFile);
  }

  /** Reads a scene file in JSON, which may have comments and trailing commas. */
  static fromJson(text: string): Scene {
    return Scene.#of(engine().from_json(check.text("text", text)));
  }

  /** Reads a scene file in TOML. */
  static fromToml(text: string): Scene {
    return Scene.#of(engine().from_toml(check.text("text", text)));
  }

  /** Builds one of the scenes that `limpet2d scenes` lists, such as `battle`. */
  static builtIn(name: string): Scene {
    return Scene.#of(engine().built_in(check.text("name", name)));
  }

  /** Goes on from what {@link Scene.save} or `limpet2d run --save` wrote, which you must trust. */
  static restore(snapshot: Uint8Array | ArrayBuffer): Scene {
    return Scene.#of(engine().restore(check.bytes("snapshot", snapshot)));
  }

  /** Gives its memory back now, and not when it is collected. It cannot be used afterwards. */
  free(): void {
    this.#held?.free();
    this.#held = undefined;
  }

  get #run(): Run {
    if (!this.#held) throw new Error("the scene has been freed");
    return this.#held;
  }

  #id(thing: Thing, place = "thing"): Id {
    return typeof thing === "string" ? this.#run.id(thing) : check.id(place, thing);
  }

  #ids(things: Things): BigUint64Array {
    if (things instanceof BigUint64Array) return things;
    const list = (Array.isArray(things) ? things : [things]) as readonly Thing[];
    return BigUint64Array.from(list, (thing) => this.#id(thing, "things"));
  }

  /** How many steps it has taken since it first began. */
  get steps(): number {
    return this.#run.steps();
  }

  /** How many steps it asks to be run for. */
  get plannedSteps(): number {
    return this.#run.planned_steps();
  }

  /** How many steps make a second. */
  get hz(): number {
    return this.#run.hz();
  }

  /** Takes `count` steps, each after its entries of the script. */
  step(count = 1): void {
    const run = this.#run;
    for (let left = check.count("count", count); left > 0; left--) run.step();
  }

  /** The last step's events of one kind. */
  events<Kind extends EventKind>(kind: Kind): Events[Kind][] {
    return records(this.#run.events(check.text("kind", kind)));
  }

  /** What has been approximated or found wrong since the last call. */
  takeWarnings(): string[] {
    return this.#run.take_warnings();
  }

  /** 16 hexadecimal digits that digest its state. They are the same on every platform. */
  hash(): string {
    return this.#run.hash();
  }

  /** Its counts, timings and named things, as `limpet2d run --json` prints them. */
  report(): Report {
    return JSON.parse(this.#run.report()) as Report;
  }

  /** A snapshot, for {@link Scene.restore} or `limpet2d run --resume`. */
  save(): Uint8Array {
    return this.#run.save();
  }

  /** Adds a thing, from a table of one of the scene format's lists. */
  spawn<List extends keyof Lists>(list: List, table: Lists[List]): Id {
    return this.#run.spawn(check.text("list", list), check.json(list, table));
  }

  /**
   * Adds `count` copies of `table`. Each key of `columns` is a place in it, such as `position` or
   * `shapes[0].circle`, and has a number or an `x, y` for each copy.
   */
  spawnMany<List extends keyof Lists>(
    list: List,
    table: Partial<Lists[List]>,
    count: number,
    columns: Readonly<Record<string, ArrayLike<number>>> = {},
  ): BigUint64Array {
    check.count("count", count);
    const given = check.entries("columns", columns).map(([place, column]) => {
      const values = check.numbers(place, column);
      if (values.length === count) return { place, values, width: 1 };
      if (values.length === 2 * count) return { place, values, width: 2 };
      throw new RangeError(
        `${place}: has ${values.length} numbers, but needs 1 or 2 for each of ${count} rows`,
      );
    });
    const all = new Float64Array(given.reduce((total, { values }) => total + values.length, 0));
    let start = 0;
    for (const { values } of given) {
      all.set(values, start);
      start += values.length;
    }
    const places = given.map(({ place }) => place);
    const widths = Uint32Array.from(given, ({ width }) => width);
    const json = check.json(check.text("list", list), table);
    return this.#run.spawn_rows(list, json, count, places, widths, all);
  }

  /** Removes things, which must all be there. */
  despawn(things: Things): void {
    this.#run.despawn(this.#ids(things));
  }

  /** Does now what an entry of the scene format's `script` would, such as an `impulse`. */
  act(action: Omit<Action, "step">): void {
    this.#run.act(check.json("action", action));
  }

  /**
   * Sets off a blast in the next step. `impulse`, in N·s, falls to nothing at `radius`. With
   * `occlusion`, static shapes shield from it.
   */
  blast(center: Point, radius: number, impulse: number, occlusion = false): void {
    const at = check.point("center", center);
    check.number("radius", radius);
    check.number("impulse", impulse);
    this.#run.blast(at[0], at[1], radius, impulse, check.flag("occlusion", occlusion));
  }

  /** The id of a name, even if that thing has gone. */
  id(name: string): Id {
    return this.#run.id(check.text("name", name));
  }

  /** The name of an id, if it has or had one. */
  name(id: Id): string | undefined {
    return this.#run.name(check.id("id", id));
  }

  /** Whether a thing is there. */
  has(thing: Thing): boolean {
    const run = this.#run;
    return typeof thing === "string" ? run.has_name(thing) : run.has(check.id("thing", thing));
  }

  /** The things of one list, in the order that they were added until something is removed. */
  ids(list: keyof Lists | "characters"): BigUint64Array {
    return this.#run.ids(check.text("list", list));
  }

  /** One thing as the report has it, or `null` if it has gone. */
  state(thing: Thing): State | null {
    return JSON.parse(this.#run.state(this.#id(thing))) as State | null;
  }

  /** A property of each thing, one after another. */
  read(property: Property, things: Things): Float32Array {
    return this.#run.read(check.text("property", property), this.#ids(things));
  }

  /** Sets a property of each thing, from `values` in the order that {@link Scene.read} gives. */
  write(property: WritableProperty, things: Things, values: ArrayLike<number>): void {
    const given = check.numbers(check.text("property", property), values);
    const floats = given instanceof Float32Array ? given : Float32Array.from(given);
    this.#run.write(property, this.#ids(things), floats);
  }

  /** Every shape of every body, as it now lies. One that has been cut comes as convex pieces. */
  outlines(): Outline[] {
    const shapes = this.#run.outlines() as [Id, Float32Array, number, boolean, boolean, number][];
    return shapes.map(([body, points, radius, closed, sensor, tag]) => {
      return { body, points, radius, closed, sensor, tag };
    });
  }

  #ray(from: Point, to: Point, all: boolean, filter: Filter): QueryHit[] {
    const [start, end] = [check.point("from", from), check.point("to", to)];
    return records(this.#run.ray(start, end, all, check.json("filter", filter)));
  }

  /** The first body that a ray meets. */
  ray(from: Point, to: Point, filter: Filter = {}): QueryHit | undefined {
    return this.#ray(from, to, false, filter)[0];
  }

  /** Each body that a ray meets, the nearest first. */
  rayAll(from: Point, to: Point, filter: Filter = {}): QueryHit[] {
    return this.#ray(from, to, true, filter);
  }

  /** The bodies that a point is inside. */
  atPoint(point: Point, filter: Filter = {}): Id[] {
    const found = this.#run.at_point(check.point("point", point), check.json("filter", filter));
    return records<{ body: Id }>(found).map(({ body }) => body);
  }

  /** The surface that is nearest to a point, within `maxDistance`. */
  nearest(point: Point, maxDistance = Infinity, filter: Filter = {}): QueryHit | undefined {
    const [at, reach] = [check.point("point", point), check.number("maxDistance", maxDistance)];
    return records<QueryHit>(this.#run.nearest(at, reach, check.json("filter", filter)))[0];
  }

  /** Each shape within `maxDistance` of `shape`, whose `offset` and `angle` are in the world. */
  near(shape: Shape, maxDistance = 0, filter: Filter = {}): QueryHit[] {
    const [table, reach] = [check.json("shape", shape), check.number("maxDistance", maxDistance)];
    return records(this.#run.near(table, reach, check.json("filter", filter)));
  }

  /** The first body that `shape`, placed as for {@link Scene.near}, meets as it moves. */
  cast(shape: Shape, travel: Point, filter: Filter = {}): QueryHit | undefined {
    const [table, by] = [check.json("shape", shape), check.point("travel", travel)];
    return records<QueryHit>(this.#run.cast(table, by[0], by[1], check.json("filter", filter)))[0];
  }

  /** Where a body touched others in the last step. */
  contacts(body: Thing): Contact[] {
    return records(this.#run.contacts(this.#id(body, "body")));
  }
}
