// Chromium and a server on loopback, for the tests and the benchmark of frames.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { preview } from "vite";

/** The one that `CHROMIUM` names, or else the first on the path. */
export function launch(): Promise<Browser> {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
  const executablePath = process.env.CHROMIUM ?? found;
  if (!executablePath) throw new Error("install Chromium, or set CHROMIUM to its path");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Serves the files of a folder as they are. */
export async function serve(folder: string): Promise<{ url: string; close(): Promise<void> }> {
  const server = await preview({
    root: folder,
    configFile: false,
    appType: "mpa",
    build: { outDir: "." },
    preview: { host: "127.0.0.1", port: 0 },
    logLevel: "error",
  });
  return { url: server.resolvedUrls?.local[0] ?? "", close: () => server.close() };
}
