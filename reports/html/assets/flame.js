const FLAME_ROW_PX = 21;
const NARROWEST_FRAME = 0.002;

function frameKind(name) {
  if (name.startsWith("MPI")) return "mpi";
  return name.startsWith("[") || name === "(other)" ? "other" : "code";
}

function flameGraph(callgraph) {
  if (!callgraph.rows.length) return reason(callgraph.notes.length ? callgraph.notes : "No samples were taken.");
  const onEvents = "total_events" in callgraph.units;
  const weight = (node) => (node.row ? node.row[onEvents ? "total_events" : "total_s"] : sum(node.children, weight));
  const amount = (node) => formatted(weight(node), onEvents ? "" : "seconds");
  const root = nested(callgraph.rows);
  const frames = element("div", {class: "flame"});
  const matched = element("span", {class: "muted", "aria-live": "polite"});
  const search = element("input", {type: "search", placeholder: "Find a function", "aria-label": "Find a function", oninput: () => draw()});
  const matches = (node) => node.row && search.value && node.row.function.toLowerCase().includes(search.value.trim().toLowerCase());
  const matchedWeight = (node) => (matches(node) ? weight(node) : sum(node.children, matchedWeight));
  let focus = root;

  function frame(node, depth, left, width) {
    const name = node.row ? node.row.function : "all";
    return withTooltip(element("button", {
      class: `${node.row ? frameKind(name) : "other"} ${matches(node) ? "match" : ""} ${node === focus ? "zoomed" : ""}`,
      tabindex: width < 0.02 ? "-1" : null,
      style: {left: percentage(left), width: percentage(width), top: `${depth * FLAME_ROW_PX}px`},
      onclick: () => { focus = node; draw(); frames.querySelector(".zoomed").focus({preventScroll: true}); },
    }, name), () => [name, `${amount(node)}, ${formatted(weight(node) / weight(root), "ratio")} of all`]);
  }

  function draw() {
    const above = [];
    for (let node = focus.parent; node; node = node.parent) above.unshift(node);
    const drawn = above.map((node, depth) => frame(node, depth, 0, 1));
    let deepest = 0;
    (function place(node, depth, left) {
      const width = weight(node) / weight(focus);
      if (!(width >= NARROWEST_FRAME)) return;
      drawn.push(frame(node, depth, left, width));
      deepest = Math.max(deepest, depth);
      node.children.reduce((at, child) => { place(child, depth + 1, at); return at + weight(child) / weight(focus); }, left);
    })(focus, above.length, 0);
    frames.replaceChildren(...drawn);
    frames.style.height = `${(deepest + 1) * FLAME_ROW_PX}px`;
    matched.textContent = search.value ? `${formatted(matchedWeight(root) / weight(root), "ratio")} of all matches` :
      "Click a frame to zoom, and one above it to go back.";
  }

  draw();
  return [element("div", {class: "tools"}, search, matched), frames,
    legend([["var(--soft-useful)", "your code and libraries"], ["var(--soft-mpi)", "MPI"], ["var(--soft-other)", "kernel, waits and the rest"]])];
}
