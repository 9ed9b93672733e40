function box(kind, title, children) {
  return element("div", {class: `box ${kind}`}, element("span", {}, title), element("div", {}, children));
}

function boxes(cpus, key, draw) {
  return [...grouped(cpus, (cpu) => cpu[key])].map(([number, members]) => draw(number, members));
}

function cpuBox(cpu) {
  const state = ["idle", "held"][cpu.rank_count] || "shared";
  const users = cpu.rank_count ? `Rank${cpu.rank_count > 1 ? "s" : ""} ${cpu.ranks}` : "No rank";
  return withTooltip(element("span", {class: `cpu ${state}`}, cpu.rank_count > 1 ? `${cpu.rank_count}×` : cpu.ranks || "·"),
    () => [`CPU ${cpu.cpu}, core ${cpu.core}`, users]);
}

function topologyFigure(topology) {
  if (!topology.rows.length) return reason("No host's topology is in the result; hpcprof --check says why.");
  const cores = (cpus) => boxes(cpus, "core", (core, members) => element("span", {class: "core"}, members.map(cpuBox)));
  const caches = (cpus) => boxes(cpus, "cache", (cache, members) =>
    box("cache", members[0].cache_bytes ? `${size(members[0].cache_bytes)} cache` : "cores", cores(members)));
  const nodes = (cpus) => boxes(cpus, "numa_node", (node, members) => box("numa", `NUMA node ${node}`, caches(members)));
  const packages = (cpus) => boxes(cpus, "package", (number, members) => box("package", `Package ${number}`, nodes(members)));
  return [element("div", {class: "hosts"}, boxes(topology.rows, "host", (host, cpus) => box("host", host, packages(cpus)))),
    legend([["var(--soft-useful)", "one rank, by number"], ["var(--soft-mpi)", "open to several ranks"], ["var(--track)", "unused"]])];
}
