export { SceneError } from "./errors.js";
export { init, type WasmSource } from "./init.js";
export { Scene } from "./scene.js";
export type { EventKind, Events } from "./events.js";
export type * as Tables from "./generated/tables.js";
export type { Report, State } from "./report.js";
export type * from "./types.js";
