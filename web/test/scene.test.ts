import assert from "node:assert/strict";
import { test } from "node:test";
import { init, Scene, type Tables } from "../dist/index.js";
import { near } from "./near.js";

assert.throws(() => new Scene(), /await init\(\)/);
await assert.rejects(init(new Uint8Array(8)), WebAssembly.CompileError);
await init();

const SPACE: Tables.World = { gravity: [0, 0] };
const wall = (x: number): Tables.Body => {
  return {
    name: `wall ${x}`,
    kind: "static",
    position: [x, 0],
    shapes: [{ box: [1, 10], tag: x }],
  };
};

test("tables, JSON and TOML give the same scene", () => {
  const scenes = [
    new Scene({ world: { steps: 7, hz: 50 }, bodies: [{ shapes: [{ circle: 0.1 }] }] }),
    Scene.fromJson(
      '{"world": {"steps": 7, "hz": 50}, /**/ "bodies": [{"shapes": [{"circle": 0.1}]},]}',
    ),
    Scene.fromToml("world = { steps = 7, hz = 50 }\n[[bodies]]\nshapes = [{ circle = 0.1 }]"),
  ];
  for (const scene of scenes) {
    scene.step(50);
    assert.deepEqual([scene.steps, scene.plannedSteps, scene.hz], [50, 7, 50]);
    near(scene.read("velocity", scene.ids("bodies")), [0, -9.81], 1e-3);
  }
  assert.equal(new Set(scenes.map((scene) => scene.hash())).size, 1);
});

test("many things are spawned, written and read as arrays", () => {
  const scene = new Scene({ world: SPACE });
  const columns = { position: [0, 0, 10, 0, 20, 0], "shapes[0].circle": new Int32Array([1, 2, 3]) };
  const ids = scene.spawnMany("bodies", { shapes: [{ circle: 1 }], spin: 0.5 }, 3, columns);
  assert.deepEqual(scene.ids("bodies"), ids);
  scene.write("velocity", ids, [0, 1, 0, 2, 0, 3]);
  scene.step(60);
  near(scene.read("pose", ids), [0, 1, 0.5, 10, 2, 0.5, 20, 3, 0.5], 1e-3);
  near(scene.read("mass", ids), [Math.PI, 4 * Math.PI, 9 * Math.PI]);
});

test("an array that was read outlives the growth of the module's memory", () => {
  const scene = new Scene({ bodies: [wall(3)] });
  const position = scene.read("position", "wall 3");
  scene.spawnMany("projectiles", { position: [0, 0], velocity: [1, 0] }, 50_000);
  near(position, [3, 0]);
  scene.free();
});

test("ids and names stand for each other, in tables and actions too", () => {
  const scene = new Scene();
  const weight = scene.spawn("bodies", { name: "weight", shapes: [{ box: [1, 2] }] });
  const rope = scene.spawn("ropes", {
    from: { point: [0, 5] },
    to: { point: [0, 0], body: weight },
  });
  assert.deepEqual([scene.id("weight"), scene.name(weight)], [weight, "weight"]);
  scene.step(30);
  near(scene.read("tension", rope), [2 * 9.81], 0.01);
  scene.despawn(rope);
  scene.act({ impulse: weight, value: [6, 0] });
  scene.step();
  near(scene.state("weight")?.velocity, [3, -9.81 / 60], 1e-3);
  assert.deepEqual(
    [rope, "weight", "nobody"].map((thing) => scene.has(thing)),
    [false, true, false],
  );
  assert.equal(scene.state(rope), null);
});

test("a hit is an event at the time and place of the sweep", () => {
  const scene = new Scene({ world: SPACE, bodies: [wall(10)] });
  const shot = scene.spawn("projectiles", { position: [0, 1], velocity: [900, 0], radius: 0 });
  scene.step();
  const [hit, ...more] = scene.events("hit");
  assert.ok(hit);
  assert.deepEqual(
    [hit.projectile, hit.body, hit.step, hit.tag],
    [shot, scene.id("wall 10"), 1, 10],
  );
  near([...hit.point, ...hit.normal, ...hit.local, hit.time], [9.5, 1, -1, 0, -0.5, 1, 9.5 / 900]);
  assert.deepEqual([more, scene.events("spent")[0]?.cause], [[], "hit"]);
  assert.equal(scene.report().events.hit, 1);
  scene.step();
  assert.deepEqual(scene.events("hit"), []);
});

test("a blast falls off in a straight line, and has no source", () => {
  const scene = new Scene({ world: SPACE });
  const crate = scene.spawn("bodies", { position: [1.5, 0], shapes: [{ box: [1, 1] }] });
  scene.blast([0, 0], 4, 8);
  scene.step();
  assert.equal(scene.events("blast_hit")[0]?.source, null);
  near(scene.read("velocity", crate), [6, 0]);
});

test("queries see what has just been spawned", () => {
  const scene = new Scene();
  const [first, second] = [3, 6].map((x) => scene.spawn("bodies", wall(x)));
  near(scene.ray([0, 1], [9, 1])?.point, [2.5, 1]);
  assert.equal(scene.ray([0, 1], [9, 1], { exclude: first })?.body, second);
  assert.equal(scene.ray([0, 1], [9, 1], { kind: "dynamic" }), undefined);
  near(
    scene.rayAll([0, 1], [9, 1]).map((hit) => hit.distance),
    [2.5, 5.5],
  );
  assert.deepEqual([scene.atPoint([6, 0]), scene.atPoint([0, 0])], [[second], []]);
  near(scene.nearest([5, 2])?.point, [5.5, 2]);
  assert.equal(scene.nearest([5, 2], 0.4), undefined);
  near(
    scene.near({ circle: 0.25, offset: [4, 0] }, 2).map((hit) => hit.distance),
    [0.25, 1.25],
  );
  near([scene.cast({ circle: 1 }, [9, 0])?.distance ?? NaN], [1.5], 1e-3);
});

test("the ground bears a box's weight", () => {
  const scene = new Scene({ world: { sleep: false }, bodies: [wall(0)] });
  const box = scene.spawn("bodies", { position: [0, 5.25], shapes: [{ box: [0.5, 0.5] }] });
  scene.step(60);
  const impulse = scene.contacts(box).reduce((sum, contact) => sum + contact.impulse, 0);
  near([impulse, ...(scene.contacts(box)[0]?.normal ?? [])], [(0.25 * 9.81) / 60, 0, 1]);
});

test("outlines show what has been carved away", () => {
  const scene = new Scene();
  const slab = scene.spawn("bodies", {
    kind: "static",
    shapes: [{ box: [4, 4], destructible: true }],
  });
  scene.act({ carve: slab, shape: { box: [2, 2], offset: [2, 0] } });
  scene.step();
  let area = 0;
  for (const { body, points, closed } of scene.outlines()) {
    assert.ok(body === slab && closed);
    const at = (index: number) => points[index % points.length] ?? NaN;
    for (let i = 0; i < points.length; i += 2)
      area += (at(i) * at(i + 3) - at(i + 1) * at(i + 2)) / 2;
  }
  near([area], [14], 0.01);
});

test("a warning is given once", () => {
  const scene = new Scene({ world: SPACE });
  scene.spawn("ropes", { from: { point: [0, 0] }, to: { point: [6, 0] } });
  scene.spawn("bodies", wall(3));
  scene.step();
  assert.match(scene.takeWarnings().join(), /wall 3/);
  assert.deepEqual(scene.takeWarnings(), []);
});

test("a restored snapshot goes on bit for bit", () => {
  const scene = Scene.builtIn("hills");
  scene.step(100);
  const copy = Scene.restore(scene.save());
  for (const each of [scene, copy]) each.step(100);
  assert.equal(copy.hash(), scene.hash());
  assert.deepEqual([copy.report().steps, copy.steps, copy.report().simd], [100, 200, "SIMD128"]);
});
