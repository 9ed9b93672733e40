// Rows inherit from this, so a column that a row does not have is an error, and not `undefined`.
const NO_SUCH_COLUMN = new Proxy({}, {
  get(_, name) {
    throw new Error(`a table has no column named '${String(name)}'`);
  },
});

// A stored row is its depth and then its values.
function unpack(stored) {
  const rows = stored.rows.map((values) => {
    const row = {__proto__: NO_SUCH_COLUMN, depth: values[0]};
    stored.columns.forEach(([name], i) => { row[name] = values[i + 1]; });
    return row;
  });
  return {rows, notes: stored.notes, omitted: stored.omitted, units: Object.fromEntries(stored.columns)};
}

function threeDigits(number) {
  return Math.abs(number) >= 100 ? Math.round(number).toLocaleString("en") : number.toPrecision(3);
}

function duration(seconds) {
  if (seconds === 0) return "0 s";
  const [scale, unit] = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"]]
    .find(([least]) => Math.abs(seconds) >= 0.9995 * least) || [1e-9, "ns"];
  return `${threeDigits(seconds / scale)} ${unit}`;
}

function size(bytes) {
  const power = Math.min(6, Math.max(0, Math.floor(Math.log2(bytes || 1) / 10)));
  const amount = Number((bytes / 1024 ** power).toPrecision(4));
  return `${Number.isInteger(amount) ? amount : threeDigits(amount)} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power]}`;
}

function formatted(value, unit) {
  if (value === null || value === undefined) return "n/a";
  if (typeof value === "string") return value;
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (unit === "seconds") return duration(value);
  if (unit === "bytes") return size(value);
  if (unit === "ratio") return `${Math.round(100 * value)}%`;
  if (unit === "change") return `${value > 0 ? "+" : ""}${(100 * value).toFixed(1)}%`;
  return Number.isInteger(value) ? value.toLocaleString("en") : threeDigits(value);
}

function counted(count, noun) {
  return `${formatted(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function largest(rows, measure) {
  return rows.reduce((most, row) => Math.max(most, measure(row) || 0), 0);
}

function sum(rows, measure) {
  return rows.reduce((total, row) => total + (measure(row) || 0), 0);
}

function grouped(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    if (!groups.has(keyOf(row))) groups.set(keyOf(row), []);
    groups.get(keyOf(row)).push(row);
  }
  return groups;
}

// Rows in tree order become nodes with children.
function nested(rows) {
  const path = [{children: []}];
  for (const row of rows) {
    path.length = Math.min(path.length, row.depth + 1);
    const node = {row, parent: path[path.length - 1], children: []};
    node.parent.children.push(node);
    path.push(node);
  }
  return path[0];
}
