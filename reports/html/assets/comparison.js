function diffPage(data) {
  const table = unpack(data.table);
  const [total] = table.rows;
  const part = (kind, title) => {
    const rows = table.rows.filter((row) => row.kind === kind);
    const longest = largest(rows, (row) => Math.max(row.old_s, row.new_s));
    const pair = (row) => element("span", {class: "pair"}, shareBar(row.old_s / longest, "var(--muted)"),
      shareBar(row.new_s / longest, row.new_s > row.old_s ? "var(--mpi)" : "var(--useful)"));
    return section(kind, title, "Summed over ranks; the largest changes first.", tableOrReason(kind, {...table, rows, notes: [], omitted: 0},
      [{key: "name", title: "Name"}, {key: "old_s", title: "Old"}, {key: "new_s", title: "New"}, {key: "change", title: "Change"},
        {key: "new_s", title: "Old above new", draw: pair}], "Neither run measured any."));
  };
  const tiles = [["old_s", "old run's longest rank"], ["new_s", "new run's longest rank"], ["change", "change"]].map(([key, label]) =>
    element("div", {"data-column": key, "data-value": total[key]},
      element("strong", {}, formatted(total[key], table.units[key])), element("small", {}, label)));
  return {
    title: data.title,
    subtitle: "What changed",
    sections: [section("summary", "Summary", null, element("div", {class: "tiles"}, tiles), noteList(table.notes)),
      part("region", "Regions"), part("function", "Functions"), part("mpi", "MPI")],
  };
}

function scalingPage(data) {
  const runs = unpack(data.table);
  const regions = [...grouped(unpack(data.regions).rows, (row) => row.region)].slice(0, SERIES_COLOURS.length);
  const line = (name, key, rows = runs.rows) => ({name, points: rows.map((row) => [row.ranks, row[key]])});
  const ideal = {name: "ideal", isIdeal: true, points: runs.rows.map((row) => [row.ranks, row.ranks / runs.rows[0].ranks])};
  const share = (value) => formatted(value, "ratio");
  const factors = [["Efficiency", "efficiency"], ["Computation", "computation_scaling"], ["Load balance", "load_balance"],
    ["Communication", "communication_efficiency"]];
  return {
    title: data.title,
    subtitle: "Scaling",
    sections: [
      section("summary", "Summary", "Against the run with the fewest ranks.",
        columns(rankPlot("Speed-up", [line("measured", "speedup"), ideal], (value) => `${value}×`),
          rankPlot("Efficiency and its factors", factors.map(([name, key]) => line(name, key)), share)),
        tableOrReason("scaling", {...runs, units: {...runs.units, speedup: ""}}, [{key: "run", title: "Run"}, {key: "ranks", title: "Ranks"},
          {key: "collected_max_s", title: "Time"}, {key: "speedup", title: "Speed-up"}, ...factors.map(([title, key]) => ({key, title}))])),
      section("regions", "Regions", null, regions.length ?
        columns(rankPlot("Time on the longest rank", regions.map(([name, rows]) => line(name, "time_max_s", rows)), duration),
          rankPlot("Efficiency", regions.map(([name, rows]) => line(name, "efficiency", rows)), share)) :
        reason("No marked region takes 5% of the largest run.")),
    ],
  };
}
