// Builds the WebAssembly modules in `crates`, with their glue.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

export const WEB = join(import.meta.dirname, "..");
const TARGET = "wasm32-unknown-unknown";

export function run(program: string, ...args: string[]): void {
  execFileSync(program, args, { cwd: WEB, stdio: "inherit" });
}

function cargo(...args: string[]): void {
  const library = execFileSync("rustc", ["--print", "target-libdir", "--target", TARGET]);
  if (existsSync(library.toString().trim())) run("cargo", ...args);
  else if (process.platform === "win32") throw new Error(`run: rustup target add ${TARGET}`);
  else run("../.ci/cross", TARGET, "cargo", ...args);
}

const COMMON = ["--locked", "--target-dir", "target"];

function bind(module: string, folder: string): void {
  cargo("run", ...COMMON, "--package", "bindgen", "--", `target/${TARGET}/${module}.wasm`, folder);
}

/** Writes the module of this name, and its glue, into `folder`. */
export function buildModule(name: string, folder: string): void {
  // All at once, so that they agree on their dependencies' features and share one engine.
  cargo("build", ...COMMON, "--release", "--target", TARGET, "--workspace", "--exclude", "bindgen");
  bind(`release/${name}`, folder);
}

/** The same without SIMD128, and optimised only enough for a test. */
export function buildPlainModule(name: string, folder: string): void {
  const plain = ["--config", `target.${TARGET}.rustflags = ["-C", "target-feature=-simd128"]`];
  cargo("build", ...COMMON, ...plain, "--profile", "plain", "--target", TARGET, "--package", name);
  bind(`plain/${name}`, folder);
}
