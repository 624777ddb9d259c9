// Shows the module's pictures on the canvas.

import type { Player } from "./generated/playground.js";

/** Pixels are drawn in software, so a dense display gets only so many more than its CSS pixels. */
const MAX_DENSITY = 1.5;
const MAX_DENSE_PIXELS = 1e6;

export class Screen {
  readonly #context: CanvasRenderingContext2D;
  #size: [number, number] = [1, 1];

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly player: Player,
    readonly memory: WebAssembly.Memory,
  ) {
    const context = canvas.getContext("2d", { alpha: false });
    if (!context) throw new Error("this browser has no canvas");
    this.#context = context;
    this.#measure();
    new ResizeObserver(this.#measure).observe(canvas);
  }

  readonly #measure = () => {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const affordable = Math.sqrt(MAX_DENSE_PIXELS / (width * height));
    const density = Math.max(1, Math.min(devicePixelRatio, MAX_DENSITY, affordable));
    const pixels = (length: number) => Math.max(1, Math.min(Math.round(length * density), 8192));
    this.#size = [pixels(width), pixels(height)];
  };

  /** The pixel of the picture that an event is at. */
  pixel({ clientX, clientY }: MouseEvent): [number, number] {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [((clientX - left) / width) * this.#size[0], ((clientY - top) / height) * this.#size[1]];
  }

  /** Plays a frame, `seconds` after the last. */
  frame(seconds: number): void {
    const [width, height] = this.#size;
    if (this.canvas.width !== width) this.canvas.width = width;
    if (this.canvas.height !== height) this.canvas.height = height;
    const address = this.player.frame(width, height, seconds);
    const pixels = new Uint8ClampedArray(this.memory.buffer, address, 4 * width * height);
    this.#context.putImageData(new ImageData(pixels, width, height), 0, 0);
  }
}
