import assert from "node:assert/strict";

/** Asserts that each number is within `tolerance` of the expected one. */
export function near(
  found: ArrayLike<number> | undefined,
  exact: number[],
  tolerance = 1e-4,
): void {
  const values = Array.from(found ?? []);
  const close = exact.every(
    (value, index) => Math.abs((values[index] ?? NaN) - value) <= tolerance,
  );
  assert.ok(close && values.length === exact.length, `[${values.join()}] is not [${exact.join()}]`);
}
