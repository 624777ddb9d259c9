// Installs the tarball outside the checkout, and holds it to the program's results.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { build } from "vite";
import type { Report } from "../dist/index.js";
import { launch, serve } from "../scripts/browser.js";
import { WEB } from "../scripts/cargo.js";

const home = mkdtempSync(join(tmpdir(), "limpet2d-"));
after(() => rmSync(home, { recursive: true }));

function output(cwd: string, command: string, ...args: string[]): string {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, encoding: "utf8" });
  assert.equal(status, 0, `${command} ${args.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

/** The report of `limpet2d run`, from the program that `LIMPET2D` names or else from cargo. */
function program(...args: string[]): Report {
  const { LIMPET2D: command } = process.env;
  const cargo = command ? [] : ["run", "--quiet", "--locked", "--"];
  const report = output(join(WEB, ".."), command ?? "cargo", ...cargo, "run", ...args, "--json");
  return JSON.parse(report) as Report;
}

function write(name: string, text: string): string {
  writeFileSync(join(home, name), text);
  return name;
}

function node(script: string): string {
  return output(home, process.execPath, write("script.js", script));
}

const tarball = output(
  WEB,
  "npm",
  "pack",
  "--silent",
  "--ignore-scripts",
  "--pack-destination",
  home,
);
write("package.json", '{"type": "module"}');
output(home, "npm", "install", "--offline", "--no-audit", "--no-fund", `./${tarball.trim()}`);

const prelude = (from: string) => `import { init, Scene } from "${from}"; await init();`;
/** As JSON, in which -0 is 0. */
const outcome = ({ hash, counts, events, entities }: Report) =>
  JSON.stringify({ hash, counts, events, entities }, null, 1);

for (const [name, steps] of [
  ["battle", undefined],
  ["hills", 600],
  ["elements", 300],
  ["rigging", 300],
  ["stacks", 300],
] as const) {
  test(`${name} runs to the program's hash`, () => {
    const report = node(`${prelude("limpet2d")}
      const scene = Scene.builtIn("${name}");
      scene.step(${steps ?? "scene.plannedSteps"});
      console.log(JSON.stringify(scene.report()));`);
    const expected = program(name, ...(steps ? ["--steps", String(steps)] : []));
    assert.equal(outcome(JSON.parse(report) as Report), outcome(expected));
  });
}

test("a Tiled level goes from the program to the package and back as snapshots", () => {
  const [there, back] = [join(home, "there.snapshot"), join(home, "back.snapshot")];
  program("scenes/raid.toml", "--steps", "0", "--save", there);
  node(`${prelude("limpet2d")}
    import { readFileSync, writeFileSync } from "node:fs";
    const scene = Scene.restore(readFileSync("there.snapshot"));
    scene.step(200);
    writeFileSync("back.snapshot", scene.save());`);
  const unbroken = program("scenes/raid.toml", "--steps", "400");
  assert.equal(program("--resume", back, "--steps", "200").hash, unbroken.hash);
});

test("it runs in a browser, from a plain script and from a bundle", async (context) => {
  const page = (from: string) => `<!doctype html><script type="module">${prelude(from)}
    const scene = Scene.builtIn("ropes");
    scene.step(120);
    document.body.innerText = scene.hash();</script><body>`;
  write("plain.html", page("./node_modules/limpet2d/dist/index.js"));
  write("index.html", page("limpet2d"));
  await build({ root: home, base: "./", configFile: false, logLevel: "error" });
  const [browser, site] = await Promise.all([launch(), serve(home)]);
  context.after(() => Promise.all([browser.close(), site.close()]));
  const { hash } = program("ropes", "--steps", "120");
  for (const path of ["plain.html", "dist/index.html"]) {
    const tab = await browser.newPage();
    await tab.goto(site.url + path);
    assert.equal(await tab.locator("body", { hasText: /\w/ }).innerText(), hash, path);
  }
});

test("the manual's examples pass the type checker, and print what they say", () => {
  const pages = ["../docs/web.md", "../docs/matter.md", "README.md"];
  const examples = pages.flatMap((page) => {
    const blocks = readFileSync(join(WEB, page), "utf8").matchAll(/^```js\n([^]*?)^```/gm);
    return Array.from(blocks, ([, code = ""]) => code).filter((code) =>
      code.includes('"limpet2d"'),
    );
  });
  assert.ok(examples.length >= pages.length);
  const files = examples.map((code, index) => write(`example${index}.js`, code));
  const wrong = `${prelude("limpet2d")}
    // @ts-expect-error: a body has no such key.
    new Scene().spawn("bodies", { shapes: [], postion: [0, 0] });`;
  const tsc = [join(WEB, "node_modules/typescript/bin/tsc"), "--strict", "--noEmit", "--checkJs"];
  const target = ["--module", "nodenext", "--target", "es2022"];
  output(home, process.execPath, ...tsc, ...target, ...files, write("wrong.ts", wrong));
  for (const code of examples.filter((code) => !code.includes("document."))) {
    const promised = Array.from(code.matchAll(/console\.log.* \/\/ (.*)/g), ([, line]) => line);
    assert.deepEqual(node(code).trim().split("\n"), promised);
  }
});
