const ROWS_AT_FIRST = 10;

// Sorts siblings, so a tree keeps its shape. What was not measured goes last.
function sortedRows(rows, key, direction) {
  const compare = ({row: a}, {row: b}) => {
    if (a[key] === b[key]) return 0;
    if (a[key] === null) return 1;
    if (b[key] === null) return -1;
    return a[key] > b[key] ? direction : -direction;
  };
  const flatten = (node) => node.children.sort(compare).flatMap((child) => [child.row, ...flatten(child)]);
  return flatten(nested(rows));
}

function shareBar(share, colour = "var(--useful)") {
  return element("span", {class: "bar"}, element("i", {style: {width: percentage(share), background: colour}}));
}

// A column is {key, title}, and may have: draw(row), in place of the formatted value; bar, a colour;
// indent. `options` may have limit and isCurrent(row).
function dataTable(name, table, shown, options = {}) {
  const body = element("tbody");
  const more = element("button", {class: "more", onclick: () => { limit = Infinity; fill(); }});
  const isText = (column) => table.rows.some((row) => typeof row[column.key] === "string");
  const styles = shown.map((column) => (isText(column) ? "text" : "number"));
  const peaks = shown.map((column) => column.bar && largest(table.rows, (row) => row[column.key]));
  let rows = table.rows;
  let limit = options.limit || ROWS_AT_FIRST;

  function cell(row, column, i) {
    const value = row[column.key];
    return element("td", {
      class: `${styles[i]}${value === null ? " absent" : ""}`,
      "data-column": column.key,
      "data-value": value === null ? null : String(value),
      style: column.indent ? {paddingLeft: `${0.6 + 1.1 * Math.min(row.depth, 16)}em`} : {},
    }, column.draw ? column.draw(row) : formatted(value, table.units[column.key]),
    column.bar && shareBar(value / peaks[i], column.bar));
  }

  function fill() {
    body.replaceChildren(...rows.slice(0, limit).map((row) => element("tr",
      {class: options.isCurrent && options.isCurrent(row) ? "current" : null},
      shown.map((column, i) => cell(row, column, i)))));
    more.hidden = rows.length <= limit;
    more.textContent = `Show all ${formatted(rows.length)} rows`;
  }

  function sortBy(i) {
    const first = styles[i] === "text" ? "ascending" : "descending";
    const other = first === "ascending" ? "descending" : "ascending";
    const order = headings[i].getAttribute("aria-sort") === first ? other : first;
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[i].setAttribute("aria-sort", order);
    rows = sortedRows(table.rows, shown[i].key, order === "ascending" ? 1 : -1);
    fill();
  }

  const headings = shown.map((column, i) => element("th", {scope: "col", class: styles[i], "data-column": column.key},
    element("button", {onclick: () => sortBy(i)}, column.title)));
  fill();
  return element("div", {class: "table"},
    element("table", {"data-table": name}, element("thead", {}, element("tr", {}, headings)), body), more,
    table.omitted > 0 && reason(`${counted(table.omitted, "smaller row")} left out; hpcreport prints them all.`));
}

// The table with its notes, or else why it is empty.
function tableOrReason(name, table, shown, whyEmpty) {
  if (!table.rows.length) return reason(table.notes.length && !whyEmpty ? table.notes : whyEmpty || "Nothing was recorded.");
  return [dataTable(name, table, shown), noteList(table.notes)];
}
