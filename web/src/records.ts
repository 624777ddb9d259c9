/** A table as the module gives it: each key with its values, of which a point has two. */
type Columns = [key: string, values: Float32Array | Float64Array | BigUint64Array | string[]][];

/** An object for each row. The first column is never of points. The id 0 becomes `null`. */
export function records<Row>(table: unknown[]): Row[] {
  const columns = table as Columns;
  const count = columns[0]?.[1].length ?? 0;
  const rows = Array.from({ length: count }, (): Record<string, unknown> => ({}));
  for (const [key, values] of columns) {
    // It says which of many queries a row answers, and here there is only one.
    if (key === "query") continue;
    rows.forEach((row, index) => {
      if (values.length > count) row[key] = [values[2 * index], values[2 * index + 1]];
      else row[key] = values[index] === 0n ? null : values[index];
    });
  }
  return rows as Row[];
}
