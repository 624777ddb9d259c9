// The types that are written by hand must name what the library has.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import ts from "typescript";
import { Run } from "../dist/generated/limpet2d_web.js";
import { init, Scene } from "../dist/index.js";

await init();

const index = join(import.meta.dirname, "../dist/index.d.ts");
const program = ts.createProgram([index], { module: ts.ModuleKind.NodeNext, types: [] });
const checker = program.getTypeChecker();

function exported(name: string): ts.Type {
  const file = program.getSourceFile(index);
  const module = file && checker.getSymbolAtLocation(file);
  const symbol = module && checker.getExportsOfModule(module).find((each) => each.name === name);
  assert.ok(symbol, name);
  return checker.getDeclaredTypeOfSymbol(symbol);
}

const keys = (type: ts.Type) => new Set(type.getProperties().map(({ name }) => name));
const words = (name: string) =>
  new Set(
    (exported(name) as ts.UnionType).types.map((word) => (word as ts.StringLiteralType).value),
  );
const columns = (table: unknown[]) => new Set((table as [string][]).map(([key]) => key));

function refusal(call: () => unknown): string {
  try {
    call();
    return "";
  } catch (error) {
    return String(error);
  }
}

const listed = (call: () => unknown) =>
  new Set<string>(refusal(call).split("there are: ")[1]?.split(", "));

test("every kind of event has its keys", () => {
  const run = Run.from_json("{}");
  assert.deepEqual(
    keys(exported("Events")),
    listed(() => run.events("") as unknown),
  );
  for (const kind of exported("Events").getProperties()) {
    assert.deepEqual(
      keys(checker.getTypeOfSymbol(kind)),
      columns(run.events(kind.name)),
      kind.name,
    );
  }
});

test("every property is named, and is writable if the library's is", () => {
  const [run, none] = [Run.from_json("{}"), new BigUint64Array()];
  const all = listed(() => run.read("", none));
  assert.deepEqual(words("Property"), all);
  const writable = [...all].filter(
    (name) => !refusal(() => run.write(name, none, new Float32Array())),
  );
  assert.deepEqual(words("WritableProperty"), new Set(writable));
});

test("hits, reports and states have their keys", () => {
  const scene = Scene.builtIn("hills");
  scene.step();
  assert.deepEqual(keys(exported("QueryHit")), new Set(Object.keys(scene.nearest([0, 0]) ?? {})));
  assert.deepEqual(keys(exported("Report")), new Set(Object.keys(scene.report())));
  const scenes = [scene, ...["battle", "stacks", "minefield"].map((name) => Scene.builtIn(name))];
  const lists = ["bodies", "mines", "ropes", "joints", "emitters"] as const;
  const states = scenes.flatMap((each) =>
    lists.flatMap((list) => Array.from(each.ids(list), (id) => each.state(id))),
  );
  assert.deepEqual(keys(exported("State")), new Set(states.flatMap((it) => Object.keys(it ?? {}))));
});
