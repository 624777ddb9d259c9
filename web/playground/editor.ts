// The scene editor. Each edit is played, or else its fault is shown where it is.

import { autocompletion } from "@codemirror/autocomplete";
import { StreamLanguage } from "@codemirror/language";
import { json } from "@codemirror/legacy-modes/mode/javascript";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, StateEffect, StateField, type Text } from "@codemirror/state";
import { oneDark } from "@codemirror/theme-one-dark";
import { Decoration, type DecorationSet, WidgetType } from "@codemirror/view";
import { basicSetup, EditorView } from "codemirror";
import { completeKeys, type Schema } from "./completion.js";
import { byId, element } from "./dom.js";
import { type Player, schema } from "./generated/playground.js";
import type { Status } from "./status.js";

/** Milliseconds from the last keystroke to playing the text. */
const PAUSE = 400;
const LANGUAGES = { json: StreamLanguage.define(json), toml: StreamLanguage.define(toml) };

interface Fault {
  message: string;
  /** From 1, and in characters. */
  position: [line: number, column: number] | null;
}

/** A fault's message, under its line. */
class Note extends WidgetType {
  constructor(readonly message: string) {
    super();
  }

  override toDOM(): HTMLElement {
    const note = element("div", this.message);
    note.className = "fault";
    return note;
  }
}

const setNotes = StateEffect.define<DecorationSet>();
const notes = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, { effects, changes }) =>
    effects.find((effect) => effect.is(setNotes))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** The word that a position is in or just after, or else its one character. */
function rangeAt(doc: Text, [number, column]: [number, number]): { from: number; to: number } {
  const line = doc.line(Math.max(1, Math.min(number, doc.lines)));
  const before = Array.from(line.text)
    .slice(0, Math.max(0, column - 1))
    .join("");
  const back = /[\w.-]*$/.exec(before)?.[0].length ?? 0;
  const on = /^([\w.-]+|.?)/u.exec(line.text.slice(before.length))?.[0].length ?? 0;
  return { from: line.from + before.length - back, to: line.from + before.length + on };
}

/** As with a file of no known extension, the first character decides. */
const syntaxOf = (text: string) => (/^\s*[{/]/.test(text) ? "json" : "toml");

export class Editor {
  readonly #view = new EditorView({ parent: byId("text") });
  readonly #language = new Compartment();
  readonly #completion = completeKeys(JSON.parse(schema()) as Schema);
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `onEdit` is told of each edit that has been tried. */
  constructor(
    readonly player: Player,
    readonly onEdit: (text: string) => void,
  ) {}

  /** Replaces the text and its history. */
  open(text: string): void {
    this.cancel();
    const extensions = [
      basicSetup,
      oneDark,
      notes,
      lintGutter(),
      autocompletion({ override: [this.#completion], icons: false }),
      this.#language.of(LANGUAGES[syntaxOf(text)]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Scene file" }),
      EditorView.updateListener.of(({ docChanged }) => {
        if (!docChanged) return;
        this.cancel();
        this.#timer = setTimeout(() => {
          this.onEdit(this.#view.state.sliceDoc());
          this.play();
        }, PAUSE);
      }),
    ];
    this.#view.setState(EditorState.create({ doc: text, extensions }));
  }

  /** Forgets an edit that has not been played yet. */
  cancel(): void {
    clearTimeout(this.#timer);
  }

  play(): void {
    const { state } = this.#view;
    const syntax = syntaxOf(state.sliceDoc());
    const answer = this.player.load_text(state.sliceDoc(), syntax === "json");
    const faults = answer === undefined ? [] : [JSON.parse(answer) as Fault];
    const marks = faults.map(({ message, position }) => {
      return { ...rangeAt(state.doc, position ?? [1, 1]), message, severity: "error" as const };
    });
    const widgets = marks.map(({ to, message }) => {
      const note = Decoration.widget({ widget: new Note(message), block: true, side: 1 });
      return note.range(state.doc.lineAt(to).to);
    });
    this.#view.dispatch(setDiagnostics(state, marks), {
      effects: [
        setNotes.of(Decoration.set(widgets)),
        this.#language.reconfigure(LANGUAGES[syntax]),
      ],
    });
    this.#conclude(faults[0]);
  }

  #conclude(fault: Fault | undefined): void {
    const verdict = byId("verdict");
    verdict.classList.toggle("failed", fault !== undefined);
    if (fault) {
      const where = fault.position ? `Line ${fault.position.join(", column ")}` : "The text";
      verdict.textContent = `${where} has a fault. The last good scene plays on.`;
    } else {
      const { warnings } = JSON.parse(this.player.status()) as Status;
      verdict.textContent = ["This text is playing.", ...warnings].join("\n");
    }
  }
}
