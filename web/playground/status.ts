/** What `Player.status` gives, as JSON. */
export interface Status {
  step: number;
  paused: boolean;
  slow: boolean;
  /** Whether it is the built-in game. */
  game: boolean;
  /** Whether there is a player. */
  player: boolean;
  help: [keys: string, action: string][];
  overlays: [key: string, name: string, shown: boolean][];
  systems: [name: string, color: number, milliseconds: number][];
  counts: [name: string, count: number][];
  named: [name: string, there: boolean, position: [number, number] | null][];
  warnings: string[];
}
