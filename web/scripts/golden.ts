// Runs the test of the golden hash in WebAssembly, `with` SIMD128 or `without`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildModule, buildPlainModule, WEB } from "./cargo.js";

interface Golden {
  initSync(options: { module: Uint8Array }): void;
  check(): string;
}

const withSimd = process.argv[2] !== "without";
const folder = join(WEB, "target", withSimd ? "golden" : "golden-plain");
(withSimd ? buildModule : buildPlainModule)("golden", folder);
const golden = (await import(pathToFileURL(join(folder, "golden.js")).href)) as Golden;
golden.initSync({ module: readFileSync(join(folder, "golden_bg.wasm")) });
const instructions = golden.check();
assert.equal(instructions, withSimd ? "SIMD128" : "portable");
console.log(`The golden hash holds on wasm32, with ${instructions} lanes.`);
