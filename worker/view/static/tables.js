// Rebuilds a window's tables from the changes that compact.py makes.

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]));

function changedTable(old, { steps, columns }) {
  let origin = 0;
  const origins = steps.map((step) => (origin += step));
  return mapValues(columns, (column, name) =>
    column.map((value, row) => {
      if (typeof value !== "number" || origins[row] < 0) return value;
      const before = old[name][origins[row]];
      return value ? before + value : before;
    }),
  );
}

/** `old` is empty for changes that hold the whole window. */
export const changedTables = (old, changes) => mapValues(changes, (table, name) => changedTable(old[name], table));

/** An object for each row. */
export function rowsOf(table = { id: [] }) {
  const rows = table.id.map(() => ({}));
  for (const [name, column] of Object.entries(table)) column.forEach((value, row) => (rows[row][name] = value));
  return rows;
}
