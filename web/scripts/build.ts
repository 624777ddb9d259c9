// Builds the `package` into dist, or the `playground` into playground/dist.

import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "vite";
import { buildModule, run, WEB } from "./cargo.js";
import { tableTypes } from "./tables.js";

process.chdir(WEB);
if (process.argv[2] === "playground") {
  buildModule("playground", "playground/generated");
  await build({ root: "playground" });
} else {
  buildModule("limpet2d_web", "src/generated");
  writeFileSync("src/generated/tables.ts", await tableTypes());
  rmSync("dist", { recursive: true, force: true });
  run(process.execPath, "node_modules/typescript/bin/tsc", "--project", "src");
  for (const file of ["limpet2d_web.js", "limpet2d_web.d.ts", "limpet2d_web_bg.wasm"]) {
    copyFileSync(`src/generated/${file}`, `dist/generated/${file}`);
  }
  for (const file of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(`../${file}`, file);
}
