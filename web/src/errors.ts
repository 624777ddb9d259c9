/** A fault in a scene, in one of its tables, or in a snapshot. */
export class SceneError extends Error {
  /** Always `SceneError`. */
  override readonly name = "SceneError";
  /** The keys that lead to the fault, such as `bodies[2].shapes[0].circle`. It may be empty. */
  readonly place: string;
  /** Its line, from 1, if the scene came from text. */
  readonly line: number | undefined;
  /** Its column in characters, from 1, if the scene came from text. */
  readonly column: number | undefined;

  /** `message` is whole: it already names the line, the column and the place. */
  constructor(message: string, place: string, line?: number, column?: number) {
    super(message);
    this.place = place;
    this.line = line;
    this.column = column;
  }
}
