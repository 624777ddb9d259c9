// The keyboard, and the page's buttons that stand for keys.

import type { Player } from "./generated/playground.js";

/** Has a button hold a key down for as long as it is pressed. */
export function bindButton(button: HTMLElement, code: string, player: Player): void {
  button.addEventListener("pointerdown", (event) => {
    button.setPointerCapture(event.pointerId);
    player.key(code, true);
  });
  button.addEventListener("lostpointercapture", () => player.key(code, false));
  // The focus stays where it is, or Space would press this button again.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("contextmenu", (event) => event.preventDefault());
  button.addEventListener("click", (event) => {
    const byPointer = event.detail > 0;
    if (!byPointer) for (const down of [true, false]) player.key(code, down);
  });
}

/** Whether a key is meant for the control that has the focus. */
function isTaken({ target, code }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  if (target.closest(".cm-editor, select")) return true;
  return target.closest("button") !== null && (code === "Space" || code === "Enter");
}

export function bindKeys(player: Player): void {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || isTaken(event)) return;
    if (/^(Space|Arrow)/.test(event.code)) event.preventDefault();
    player.key(event.code, true);
  });
  addEventListener("keyup", (event) => player.key(event.code, false));
  addEventListener("blur", () => player.release_keys());
  for (const button of document.querySelectorAll<HTMLElement>("[data-key]")) {
    bindButton(button, button.dataset.key ?? "", player);
  }
}
