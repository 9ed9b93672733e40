// Each factor is the product of those under it.
const FACTORS = [
  [0, "parallel_efficiency", "Parallel efficiency", "Share of the time that ranks spend on useful work."],
  [1, "load_balance", "Load balance", "Mean useful time over the busiest rank's."],
  [1, "communication_efficiency", "Communication", "Share of the time that the busiest rank is outside MPI."],
  [2, "serialisation_efficiency", "Serialisation", "Estimate: what is left after ranks wait for each other in turn."],
  [2, "transfer_efficiency", "Transfer", "Estimate: what is left after moving data."],
  [0, "openmp_efficiency", "OpenMP efficiency", "Share of the threads' time, outside MPI, spent working."],
  [1, "openmp_serial_efficiency", "Outside serial code", "What is left after one thread works alone."],
  [1, "openmp_load_balance", "Thread balance", "What is left after threads wait at barriers."],
];

const FACTORS_ALWAYS_SHOWN = 3;
const GOOD_FROM = 0.85;
const FAIR_FROM = 0.7;

function gradeOf(efficiency) {
  if (efficiency >= GOOD_FROM) return "good";
  return efficiency >= FAIR_FROM ? "fair" : "poor";
}

function efficiencyTree(summary) {
  const rows = FACTORS.filter(([, key], i) => i < FACTORS_ALWAYS_SHOWN || summary[key] !== null).map(([depth, key, name, meaning]) => {
    const value = summary[key];
    return element("div", {class: `factor depth-${depth}`, "data-column": key, "data-value": value},
      element("div", {}, element("b", {}, name), element("small", {}, meaning)), shareBar(value, `var(--${gradeOf(value)})`),
      element("strong", {}, formatted(value, "ratio")));
  });
  return element("div", {id: "efficiency"}, rows);
}

function findingList(findings) {
  if (!findings.rows.length) return reason("Nothing stands out: no single fix would save 5% of the run.");
  return [element("ol", {class: "findings"}, findings.rows.map((row) => element("li", {},
    element("div", {class: "saving"}, element("strong", {}, duration(row.saving_s)), element("small", {}, row.kind)),
    element("p", {}, row.text)))), noteList(findings.notes)];
}

function outcomeBanner(sentences) {
  const [verdict, ...places] = sentences;
  return verdict ? element("div", {id: "outcome"}, element("strong", {}, verdict), noteList(places)) : null;
}

function headlineFigures(summary) {
  const tiles = [
    ["elapsed_max_s", "seconds", "elapsed"],
    ["useful_mean_s", "seconds", "useful, mean per rank"],
    ["mpi_mean_s", "seconds", "in MPI, mean per rank"],
    summary.paused_mean_s > 0 && ["paused_mean_s", "seconds", "paused, mean per rank"],
    ["ranks", "", `rank${summary.ranks === 1 ? "" : "s"} on ${counted(summary.hosts, "host")}`],
    ["peak_rss_max_bytes", "bytes", "peak memory of a rank"],
  ];
  return element("div", {class: "tiles"}, tiles.filter(Boolean).map(([key, unit, label]) =>
    element("div", {"data-column": key, "data-value": summary[key]}, element("strong", {}, formatted(summary[key], unit)), element("small", {}, label))));
}

function runFacts(summary) {
  const facts = [["Started", summary.started], ["Job", summary.job_id], ["CPU", summary.cpu_model], ["MPI", summary.mpi_library],
    ["Options", summary.options], ["Collection", summary.switched_by],
    ["Read and written", summary.bytes_read !== null && `${size(summary.bytes_read)} and ${size(summary.bytes_written)}`]];
  return element("dl", {}, facts.filter(([, value]) => value).map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}
