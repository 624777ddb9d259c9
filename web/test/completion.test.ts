import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { keysAt, pathAtEnd, type Schema } from "../playground/completion.js";

test("the table at the cursor is found in either syntax", () => {
  const cases: [string, string[]][] = [
    ['{"world": {"hz": 60}, ', []],
    [
      '{"bodies": [{"name": "a: [{", /* "b": { */ "shapes": [{"box": [1, 2]}, {"',
      ["bodies", "shapes"],
    ],
    ["[world]\nhz = 60\n[[ropes]] # to = {\nfrom = { ", ["ropes", "from"]],
    ["[[bodies.shapes]]\npolygon = [\n[0, 1],\n]\n", ["bodies", "shapes"]],
  ];
  for (const [text, path] of cases) assert.deepEqual(pathAtEnd(text), path);
});

test("its keys come from the schema", () => {
  const text = readFileSync(new URL("../../docs/scene.schema.json", import.meta.url), "utf8");
  const keys = (...path: string[]) => Object.keys(keysAt(JSON.parse(text) as Schema, path)).sort();
  assert.deepEqual(keys("bodies", "shapes", "capsule"), ["a", "b", "radius"]);
  assert.deepEqual(keys("bodies", "nonsense"), []);
});
