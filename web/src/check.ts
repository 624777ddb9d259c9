// Refuses what JavaScript would coerce on its way into WebAssembly or JSON.

/** Deeper than any table of the format, so it stops only cycles and the like. */
const MAX_DEPTH = 32;

function refuse(place: string, wanted: string, value: unknown): never {
  const type = Object.prototype.toString.call(value).slice("[object ".length, -1);
  throw new TypeError(`${place}: must be ${wanted}, but is of type ${type}`);
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

/** A string. */
export function text(place: string, value: unknown): string {
  return typeof value === "string" ? value : refuse(place, "a string", value);
}

/** A boolean. */
export function flag(place: string, value: unknown): boolean {
  return typeof value === "boolean" ? value : refuse(place, "true or false", value);
}

/** Any number but NaN. */
export function number(place: string, value: unknown): number {
  if (typeof value !== "number") refuse(place, "a number", value);
  if (Number.isNaN(value)) throw new RangeError(`${place}: is not a number`);
  return value;
}

/** A whole number that fits in 31 bits. */
export function count(place: string, value: unknown): number {
  const given = number(place, value);
  if (Number.isInteger(given) && given >= 0 && given < 2 ** 31) return given;
  throw new RangeError(`${place}: is ${given}, but must be a whole number from 0 to 2³¹ - 1`);
}

/** A `bigint` of 64 bits. */
export function id(place: string, value: unknown): bigint {
  if (typeof value !== "bigint") refuse(place, "a name or an id, which is a bigint", value);
  if (BigInt.asUintN(64, value) !== value) throw new RangeError(`${place}: ${value} is no id`);
  return value;
}

/** The contents of a file. */
export function bytes(place: string, value: unknown): Uint8Array {
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  return value instanceof Uint8Array ? value : refuse(place, "a Uint8Array", value);
}

/** An array or a typed array of numbers. */
export function numbers(place: string, values: unknown): ArrayLike<number> {
  if (values instanceof Float32Array || values instanceof Float64Array) return values;
  if (!isList(values)) refuse(place, "an array of numbers", values);
  for (let index = 0; index < values.length; index++) {
    if (typeof values[index] !== "number") refuse(`${place}[${index}]`, "a number", values[index]);
  }
  return values as ArrayLike<number>;
}

/** `[x, y]`. */
export function point(place: string, value: unknown): Float32Array & Record<0 | 1, number> {
  const given = numbers(place, value);
  if (given.length === 2) return Float32Array.from(given) as ReturnType<typeof point>;
  throw new RangeError(`${place}: needs 2 numbers, but has ${given.length}`);
}

/** The keys and values of a plain object. */
export function entries(place: string, value: unknown): [string, unknown][] {
  const isPlain = Object.prototype.toString.call(value) === "[object Object]";
  return isPlain ? Object.entries(value as object) : refuse(place, "an object of keys", value);
}

/** A table as JSON. `JSON.stringify` would write NaN as `null`, which stands for the default. */
export function json(place: string, table: unknown): string {
  entries(place, table);
  return write(place, table, 0);
}

function write(place: string, value: unknown, depth: number): string {
  if (depth > MAX_DEPTH) throw new RangeError(`${place}: is nested too deeply`);
  if (value === null || typeof value === "string" || typeof value === "boolean") {
    return JSON.stringify(value);
  }
  if (typeof value === "bigint") return value.toString();
  if (typeof value === "number") {
    if (!Number.isFinite(value)) throw new RangeError(`${place}: is not a finite number`);
    return Object.is(value, -0) ? "-0.0" : value.toString();
  }
  if (isList(value)) {
    const items = Array.from(value, (item, index) => write(`${place}[${index}]`, item, depth + 1));
    return `[${items.join()}]`;
  }
  const members = entries(place, value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => `${JSON.stringify(key)}:${write(`${place}.${key}`, item, depth + 1)}`);
  return `{${members.join()}}`;
}
