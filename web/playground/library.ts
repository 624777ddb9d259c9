// The menu of scenes: the built-in ones, and files for the editor.

import ambush from "../../scenes/ambush.json?raw";
import gallery from "../../scenes/gallery.toml?raw";
import swing from "../../scenes/swing.toml?raw";
import { byId, element } from "./dom.js";
import type { Editor } from "./editor.js";
import { built_ins, type Player } from "./generated/playground.js";
import { showTab } from "./panels.js";
import starter from "./starter.toml?raw";

const DRAFT = "draft";
const STORAGE_KEY = "limpet2d.draft";

/** The browser may forbid storage, and then a draft lasts only as long as the page. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** Fills the menu, and plays the scene that the address names after its `#`. */
export function bindLibrary(player: Player): void {
  const menu = byId("scenes") as HTMLSelectElement;
  const builtIns = new Map(JSON.parse(built_ins()) as [name: string, summary: string][]);
  const files = new Map([
    ["swing.toml", swing],
    ["gallery.toml", gallery],
    ["ambush.json", ambush],
    [DRAFT, withStorage((storage) => storage.getItem(STORAGE_KEY)) ?? starter],
  ]);
  for (const [label, scenes] of Object.entries({ "Built in": builtIns, "To edit": files })) {
    const options = [...scenes.keys()].map((name) => new Option(name));
    menu.append(Object.assign(element("optgroup", ...options), { label }));
  }

  const announce = (name: string) => {
    menu.value = name;
    history.replaceState(null, "", `#${name}`);
    byId("summary").textContent = builtIns.get(name) ?? "A scene file, which plays as you edit it";
  };
  const keepDraft = (text: string) => {
    files.set(DRAFT, text);
    withStorage((storage) => storage.setItem(STORAGE_KEY, text));
    announce(DRAFT);
  };
  // The editor is most of the page's script, so it is fetched when it is first wanted.
  let editor: Promise<Editor> | undefined;
  const choose = async (wanted: string) => {
    const text = files.get(wanted);
    const name = text !== undefined || builtIns.has(wanted) ? wanted : "battle";
    announce(name);
    showTab(text === undefined ? "profile" : "editor");
    if (text === undefined) {
      player.load_built_in(name);
      (await editor)?.cancel();
      return;
    }
    editor ??= import("./editor.js").then(({ Editor }) => new Editor(player, keepDraft));
    const ready = await editor;
    if (menu.value !== name) return;
    ready.open(text);
    ready.play();
  };

  menu.addEventListener("change", () => {
    void choose(menu.value);
    byId("canvas").focus({ preventScroll: true });
  });
  byId("profile-tab").addEventListener("click", () => showTab("profile"));
  byId("editor-tab").addEventListener("click", () => {
    // A built-in scene is made by code, and has no text.
    if (builtIns.has(menu.value)) void choose(DRAFT);
    else showTab("editor");
  });
  addEventListener("hashchange", () => void choose(location.hash.slice(1)));
  void choose(location.hash.slice(1));
}
