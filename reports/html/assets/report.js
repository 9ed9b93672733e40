const RANK_BINS = 128;
const SITE_COLUMNS = [{key: "function", title: "Call"}, {key: "caller", title: "From"}, {key: "location", title: "At"}];

// What is shown: the whole job, one region or one rank. A table that is not kept for it is the job's.
function createView(data, redraw) {
  const regions = new Map(data.regions);
  const ranks = new Map(data.ranks);
  const own = () => regions.get(view.region) || ranks.get(view.rank) || data.job;
  const link = (text, id, narrow) => element("button", {class: "link", "data-narrow": id, onclick: narrow}, text);
  const view = {
    region: null,
    rank: null,
    regions,
    ranks,
    table: (name) => unpack(own()[name] || data.job[name]),
    lead: (name, text) => (own()[name] ? text : `${text} This part shows the whole job.`),
    narrow(region, rank) {
      Object.assign(view, {region, rank});
      redraw();
    },
    narrowToRank: (rank) => view.narrow(null, rank === view.rank ? null : rank),
    rankLink: (rank) => (rank === null ? "n/a" : link(String(rank), `rank ${rank}`, () => view.narrowToRank(rank))),
    regionLink: (row) => (regions.has(row.region) || !row.depth ?
      link(row.name, `region ${row.region}`, () => view.narrow(row.depth && row.region !== view.region ? row.region : null, null)) : row.name),
  };
  return view;
}

function regionsSection(view) {
  const regions = view.table("regions");
  const imbalance = new Map(view.table("imbalance").rows.map((row) => [row.region, view.rank === null ? row : {}]));
  const rows = regions.rows.map((row) => ({load_balance: null, slowest_rank: null, ...imbalance.get(row.region), ...row}));
  const longest = largest(rows, (row) => row.time_max_s);
  const spread = (row) => withTooltip(element("span", {class: "spread"},
    element("i", {style: {width: percentage(row.time_mean_s / longest)}}),
    element("b", {style: {left: percentage(row.time_min_s / longest), width: percentage((row.time_max_s - row.time_min_s) / longest)}})),
  () => [row.region, `least ${duration(row.time_min_s)}, mean ${duration(row.time_mean_s)}, most ${duration(row.time_max_s)}`]);
  return section("regions", "Regions", "Times are summed over ranks and threads. Click a region to narrow the page to it.",
    dataTable("regions", {...regions, rows, units: {...regions.units, load_balance: "ratio"}}, [
      {key: "name", title: "Region", indent: true, draw: view.regionLink},
      {key: "calls", title: "Calls"},
      {key: "time_s", title: "Time"},
      {key: "self_s", title: "Self"},
      {key: "mpi_s", title: "In MPI"},
      {key: "time_max_s", title: "Per rank: mean and range", draw: spread},
      {key: "load_balance", title: "Balance"},
      {key: "slowest_rank", title: "Busiest rank", draw: (row) => view.rankLink(row.slowest_rank)},
    ], {limit: 25, isCurrent: (row) => row.region === view.region}),
    rows.length === 1 && reason("The program marks no regions; ITT tasks or MPI_Pcontrol would."));
}

function messageSizes(sizes) {
  const classes = [...grouped(sizes.rows.filter((row) => row.size_max_bytes !== null), (row) => row.size_max_bytes)];
  const rows = classes.sort(([a], [b]) => a - b).map(([bytes, members]) =>
    ({depth: 0, size_max_bytes: bytes, calls: sum(members, (row) => row.calls), time_s: sum(members, (row) => row.time_s)}));
  return rows.length ? dataTable("sizes", {...sizes, rows}, [{key: "size_max_bytes", title: "Up to"},
    {key: "calls", title: "Calls", bar: "var(--useful)"}, {key: "time_s", title: "Time", bar: "var(--mpi)"}], {limit: Infinity}) :
    reason("No call moved a message.");
}

function mpiSections(view, rankCount) {
  const matrix = view.table("matrix");
  matrix.rows = matrix.rows.filter((row) => view.rank === null || rankCount > RANK_BINS || row.from === view.rank || row.to === view.rank);
  return [
    section("waits", "Waits", view.lead("waits", "Time in MPI that went on waiting for a late rank, and the rank at the start of the chain."),
      tableOrReason("waits", view.table("waits"), [...SITE_COLUMNS, {key: "wait_s", title: "Wait", bar: "var(--mpi)"},
        {key: "transfer_s", title: "Transfer"}, {key: "late_rank", title: "Late rank", draw: (row) => view.rankLink(row.late_rank)},
        {key: "late_share", title: "Its share"}], "No MPI call blocked.")),
    section("mpi", "MPI", "Calls by the line that made them, summed over ranks.",
      tableOrReason("sites", view.table("sites"), [...SITE_COLUMNS, {key: "calls", title: "Calls"},
        {key: "time_s", title: "Time", bar: "var(--mpi)"}, {key: "bytes_sent", title: "Sent"}, {key: "bytes_received", title: "Received"}],
      "No MPI call was measured."),
      columns(figure("Message sizes", messageSizes(view.table("sizes"))),
        figure("Who sends to whom", communicationMatrix(matrix, rankCount, Math.ceil(rankCount / RANK_BINS))))),
  ];
}

function hotspotsSection(view) {
  const hotspots = view.table("hotspots");
  const measure = "self_events" in hotspots.units ? "events" : "s";
  return section("hotspots", "Hotspots", "Sampled CPU time, summed over ranks and threads.", flameGraph(view.table("callgraph")),
    hotspots.rows.length > 0 && tableOrReason("hotspots", hotspots, [{key: "function", title: "Function"}, {key: "module", title: "Module"},
      {key: `self_${measure}`, title: "Self", bar: "var(--useful)"}, {key: `total_${measure}`, title: "With callees"},
      {key: "self_max_s", title: "Most on one rank"}, {key: "slowest_rank", title: "That rank", draw: (row) => view.rankLink(row.slowest_rank)}]));
}

function metricsSection(view) {
  const metrics = view.table("metrics");
  const cards = metrics.rows.filter((row) => row.value !== null).map((row) => element("div", {"data-column": row.metric, "data-value": row.value},
    element("strong", {}, `${row.estimate ? "≈ " : ""}${formatted(row.value, row.unit)}`, row.unit !== "ratio" && element("small", {}, ` ${row.unit}`)),
    element("b", {}, row.metric), element("small", {}, row.explanation)));
  const absent = {...metrics, rows: metrics.rows.filter((row) => row.value === null)};
  return section("metrics", "Metrics", "How well the cores are used. ≈ marks an estimate.", element("div", {class: "tiles metrics"}, cards),
    absent.rows.length > 0 && element("details", {}, element("summary", {}, `${counted(absent.rows.length, "metric")} could not be measured`),
      dataTable("metrics", absent, [{key: "metric", title: "Metric"}, {key: "explanation", title: "Meaning"}, {key: "reason", title: "Why not"}], {limit: 99})),
    noteList(metrics.notes));
}

function placementSection(view) {
  return section("placement", "Placement", "Where the ranks may run, on the first few hosts.", topologyFigure(view.table("topology")),
    tableOrReason("placement", view.table("placement"), [{key: "rank", title: "Rank", draw: (row) => view.rankLink(row.rank)},
      {key: "host", title: "Host"}, {key: "cpus", title: "CPUs"}, {key: "cores", title: "Cores"}, {key: "numa_nodes", title: "NUMA nodes"},
      {key: "threads", title: "Threads"}, {key: "problem", title: "Problem", draw: (row) => row.problem || "none"}]));
}

function scopeChooser(view) {
  const scopes = [["Whole job", null, null], ...[...view.regions.keys()].map((region) => [`Region ${region}`, region, null]),
    ...[...new Set([...view.ranks.keys(), view.rank])].filter((rank) => rank !== null).map((rank) => [`Rank ${rank}`, null, rank])];
  return element("select", {id: "scope", "aria-label": "What the page shows", "data-narrow": "scope",
    class: view.region === null && view.rank === null ? null : "narrowed",
    onchange: (event) => view.narrow(...scopes[event.target.selectedIndex].slice(1))},
  scopes.map(([name, region, rank]) => element("option", {selected: region === view.region && rank === view.rank && ""}, name)));
}

function reportPage(data, view) {
  const job = unpack(data.job.summary).rows[0];
  const summary = view.table("summary");
  const isKept = view.rank === null || view.ranks.has(view.rank) || job.ranks === 1;
  return {
    title: job.command,
    subtitle: `Run ${job.run}${job.complete ? "" : `, incomplete: ${job.ranks} of ${counted(job.ranks_expected, "rank")} left a result`}`,
    tools: scopeChooser(view),
    sections: [
      section("summary", "Summary", isKept ? null :
        `The page keeps only the least and most busy ranks; hpcreport html --ranks ${view.rank} makes one for this rank.`,
        outcomeBanner(view.table("outcome").notes),
        headlineFigures(summary.rows[0]),
        columns(figure(view.rank === null ? "What to fix" : "What to fix, in the whole job", findingList(view.table("findings"))),
          figure("Efficiency", efficiencyTree(summary.rows[0]))),
        noteList([...data.notes, ...summary.notes])),
      regionsSection(view),
      section("ranks", "Ranks", "Each rank's share of time in MPI as the run goes on. Click a rank to narrow the page to it.",
        heatMap(view.table("heat"), job.ranks_expected, view), rankTable(view.table("ranks"), view)),
      ...mpiSections(view, job.ranks_expected),
      hotspotsSection(view),
      section("timeline", "Tasks and frames", null, timelineFigure(data.timeline, view)),
      metricsSection(view),
      ...describedSections(data.layout, view),
      placementSection(view),
      section("run", "Run", null, runFacts(job)),
    ],
  };
}
