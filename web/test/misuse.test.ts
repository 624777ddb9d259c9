import assert from "node:assert/strict";
import { test } from "node:test";
import { init, Scene, SceneError } from "../dist/index.js";

await init();

const ball = { shapes: [{ circle: 1 }] };
/** What a caller without types might pass. */
const loose = (value: unknown) => value as never;

function room(): Scene {
  const scene = new Scene({ bodies: [{ name: "ball", ...ball }] });
  scene.spawn("projectiles", { name: "shot", position: [5, 0], velocity: [1, 0] });
  scene.despawn(scene.spawn("bodies", { name: "gone", ...ball }));
  // It takes the place of what has gone.
  scene.spawn("bodies", { position: [9, 9], ...ball });
  return scene;
}

test("a fault in a text has its line, column and place", () => {
  const load = () => Scene.fromToml("[[bodies]]\nshapes = [{ circle = 1 }]\npostion = [0, 1]");
  assert.throws(load, SceneError);
  const message = /^3:1: bodies\[0\]\.postion: .*the nearest is `position`/;
  assert.throws(load, { line: 3, column: 1, place: "bodies[0].postion", message });
});

const cycle: Record<string, unknown> = {};
cycle.shapes = [cycle];

const REFUSALS: [(scene: Scene) => unknown, RegExp][] = [
  [() => Scene.builtIn("batle"), /^RangeError: .*there are: battle/],
  [() => Scene.restore(new Uint8Array(99)), /^SceneError: cannot be resumed/],
  [(s) => Scene.restore(s.save().slice(0, -9)), /^SceneError: cannot be resumed/],
  [() => new Scene(loose("battle")), /^TypeError: scene: must be an object/],
  [() => new Scene({ maps: [{ file: "level.tmx" }] }), /^SceneError: .*level\.tmx/],
  [(s) => s.step(-1), /^RangeError: count/],
  [(s) => s.step(0.5), /^RangeError: count/],
  [(s) => s.step(loose("2")), /^TypeError: count/],
  [(s) => s.spawn("bodies", { ...ball, angle: NaN }), /^RangeError: bodies\.angle: .*finite/],
  [(s) => s.spawn("bodies", { ...ball, angle: 1e300 }), /^SceneError: bodies\[0\]\.angle/],
  [(s) => s.spawn("bodies", { shapes: [{ circle: -1 }] }), /^SceneError: .*shapes\[0\]\.circle/],
  [(s) => s.spawn("bodies", { ...ball, name: "ball" }), /^SceneError: .*name/],
  [(s) => s.spawn("bodies", loose(cycle)), /^RangeError: .*too deeply/],
  [(s) => s.spawn("bodies", loose(new Map())), /^TypeError: .*Map/],
  [(s) => s.spawn("body" as "bodies", ball), /^SceneError: `body` is none of/],
  [(s) => s.spawnMany("bodies", ball, 2, { position: [1, 2, 3] }), /^RangeError: position: has 3/],
  [(s) => s.spawnMany("bodies", ball, 2, { position: [1, 2] }), /^SceneError: .*position/],
  [(s) => s.spawnMany("bodies", ball, 2, { spin: [1, NaN] }), /^RangeError: spin\[1\]/],
  [(s) => s.spawnMany("bodies", ball, 2 ** 30), /^RangeError: .*past the limit/],
  [(s) => s.read("pose", s.id("gone")), /^RangeError: .*may have been removed/],
  [(s) => s.read("pose", "nobody"), /^RangeError: nothing is named "nobody"/],
  [(s) => s.read("pose", loose(1)), /^TypeError: .*bigint/],
  [(s) => s.read("pose", s.id("ball") + 2n ** 64n), /^RangeError: .*is no id/],
  [(s) => s.read("spin", ["ball", "shot"]), /^RangeError: spin\[1\]: only bodies/],
  [(s) => s.write("pose", "ball", [1, 2]), /^RangeError: pose: has 2 numbers, but needs 3/],
  [(s) => s.write("angle", ["ball", "shot"], [1, NaN]), /^RangeError: angle\[1\]/],
  [(s) => s.write("position", "ball", loose([1, null])), /^TypeError: position\[1\]/],
  [(s) => s.write(loose("mass"), "ball", [1]), /^RangeError: mass: can only be read/],
  [(s) => s.despawn(["ball", "gone"]), /^RangeError: .*may have been removed/],
  [(s) => s.act({ detonate: "ball" }), /^SceneError: .*mine/],
  [(s) => s.blast([0, 0], -1, 1), /^RangeError: .*radius/],
  [(s) => s.ray(loose([0, 0, 1, 1]), [1, 1]), /^RangeError: from: needs 2 numbers/],
  [(s) => s.ray([0, 0], [NaN, 1]), /^RangeError: to/],
  [(s) => s.ray([0, 0], [1, 1], loose({ maks: 1 })), /^RangeError: filter: .*maks/],
  [(s) => s.events(loose("hits")), /^RangeError: no kind of event/],
];

test("each mistake is refused by name, and changes nothing", () => {
  const scene = room();
  const before = scene.hash();
  for (const [call, message] of REFUSALS) {
    assert.throws(() => call(scene), message, String(call));
    assert.equal(scene.hash(), before, String(call));
  }
});

test("no argument of any method traps the module", () => {
  const numbers = [0, -1, 2, 0.5, NaN, Infinity, 1e-40, 3e38];
  const points = [[], [0, 0], [1, 1], [3e38, -3e38], [NaN, 0], new Float32Array(3)];
  const words = ["", "\ud800", "ball", "shot", "gone", "bodies", "pose", "position", "spin", "hit"];
  const tables = [{}, ball, { circle: 1 }, { circle: 1e9 }, { spin: [1, 2] }, { despawn: 0n }];
  const others = [undefined, null, true, Symbol(), 0n, -1n, 1n << 32n, new BigUint64Array(2)];
  const values: unknown[] = [...numbers, ...points, ...words, ...tables, ...others];
  const methods = Object.entries(Object.getOwnPropertyDescriptors(Scene.prototype))
    .filter(([name, { value }]) => value && name !== "constructor" && name !== "free")
    .map(([name, { value }]) => [name, value as (...args: unknown[]) => unknown] as const);
  assert.ok(methods.length > 20);
  for (const [name, method] of methods) {
    const scene = room();
    const thirds = method.length > 1 || name.startsWith("near") ? values : [undefined];
    for (const args of values.flatMap((a) => values.flatMap((b) => thirds.map((c) => [a, b, c])))) {
      try {
        method.apply(scene, args);
      } catch (error) {
        const refused = [SceneError, RangeError, TypeError].some((type) => error instanceof type);
        assert.ok(refused, `${name}: ${String(error)}`);
      }
    }
    scene.step();
    scene.free();
  }
});

test("a freed scene says so", () => {
  const scene = room();
  scene.free();
  scene.free();
  assert.throws(() => scene.step(), /has been freed/);
  assert.throws(() => scene.read("pose", "ball"), /has been freed/);
});
