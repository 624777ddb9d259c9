import instantiate, { Run } from "./generated/limpet2d_web.js";

/** The address of the `.wasm` file, or its bytes. */
export type WasmSource = string | URL | ArrayBuffer | Uint8Array;

let loading: Promise<void> | undefined;
let loaded = false;

/**
 * Loads the WebAssembly module. Await it before making a scene; further calls do nothing more.
 * By default the module is found beside this file.
 */
export function init(source?: WasmSource): Promise<void> {
  loading ??= load(source).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

async function load(source: WasmSource | undefined): Promise<void> {
  // Bundlers know this very form of expression, and copy the file.
  source ??= new URL("./generated/limpet2d_web_bg.wasm", import.meta.url);
  // Node cannot fetch a file. Unlike an import, this call does not trouble a browser's bundler.
  const node = (globalThis as { process?: Partial<NodeJS.Process> }).process;
  const files = node?.getBuiltinModule?.("node:fs/promises");
  if (files && source instanceof URL && source.protocol === "file:") {
    source = await files.readFile(source);
  }
  await instantiate({ module_or_path: source });
  loaded = true;
}

/**
 * The module's class, once it can be used.
 * @internal
 */
export function engine(): typeof Run {
  if (!loaded) throw new Error("await init() before making a scene");
  return Run;
}
