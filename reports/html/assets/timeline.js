const BAR_PX = 17;
const LANE_GAP_PX = 8;
const LANE_LABEL_PX = 190;
const MARK_PX = 2;
const THINNEST_BAR_PX = 0.15;
const BAR_WITH_GAP_PX = 4;
const BAR_WITH_NAME_PX = 30;
const LETTER_PX = 6.6;
const NUMBERS_PER_BAR = 5;
const TASK_COLOURS = ["#56b4e9", "#7fd1b9", "#cc9fc4", "#a6c8ff", "#c3b1e1", "#b8d98a"];

// One row for each depth of each lane, with its bars' times in seconds.
function timelineRows(timeline, rank) {
  const rows = [];
  let top = AXIS_BELOW;
  for (const lane of timeline.lanes.filter((each) => rank === null || each.rank === rank)) {
    lane.bars.forEach((numbers, depth) => {
      const bars = [];
      for (let i = 0, now = 0; i < numbers.length; i += NUMBERS_PER_BAR) {
        const [gap, length, name, spans, busy] = numbers.slice(i, i + NUMBERS_PER_BAR);
        bars.push({start: (now + gap) / 1e9, end: (now += gap + length) / 1e9, name, spans, busy});
      }
      rows.push({label: depth ? null : `${lane.rank}: ${lane.name}`, top: top + depth * BAR_PX, bars});
    });
    top += lane.bars.length * BAR_PX + LANE_GAP_PX;
  }
  return {rows, height: top};
}

function drawBars(context, row, names, x, width) {
  const colours = {mpi: themeColour("mpi"), pause: "#a8adb5", mark: themeColour("text")};
  for (const bar of row.bars) {
    const left = Math.max(x(bar.start), LANE_LABEL_PX);
    const right = Math.min(x(bar.end), width);
    if (right < left) continue;
    const [name, kind] = names[bar.name];
    context.fillStyle = colours[kind] || TASK_COLOURS[bar.name % TASK_COLOURS.length];
    context.globalAlpha = kind === "mark" ? 1 : Math.max(0.2, bar.busy / 100);
    const gap = right - left > BAR_WITH_GAP_PX ? 1 : 0;
    context.fillRect(left, row.top, kind === "mark" ? MARK_PX : Math.max(right - left - gap, THINNEST_BAR_PX), BAR_PX - 1);
    context.globalAlpha = 1;
    if (right - left > BAR_WITH_NAME_PX && bar.spans === 1) {
      drawLabel(context, name.slice(0, (right - left - 6) / LETTER_PX), left + 3, row.top + BAR_PX / 2, "left", "#10141a");
    }
  }
}

function timelineFigure(timeline, view) {
  if (!timeline) return reason("No trace was recorded; run with hpcprof --trace to see each task, frame and MPI call in time.");
  const {rows, height} = timelineRows(timeline, view.rank);
  if (!rows.length) return reason("The page holds no trace events for this selection.");
  const last = largest(rows, (row) => largest(row.bars, (bar) => bar.end));
  const first = last - largest(rows, (row) => row.bars.length && last - row.bars[0].start);
  let [from, to] = [first, last];
  const node = canvas("Tasks, frames and MPI calls over time", height, (context, width) => {
    const x = (seconds) => LANE_LABEL_PX + (seconds - from) / (to - from || 1) * (width - LANE_LABEL_PX);
    for (const seconds of ticks(from, to - (to - from) / 30, width / 150)) {
      drawLabel(context, `${seconds} s`, x(seconds), 8);
      context.fillStyle = themeColour("line");
      context.fillRect(x(seconds), 16, 1, height);
    }
    for (const row of rows) {
      if (row.label) drawLabel(context, row.label.slice(0, 30), 0, row.top + BAR_PX / 2, "left", themeColour("text"));
      drawBars(context, row, timeline.names, x, width);
    }
    node.dataset.span = to - from;
  });
  const timeAt = (pixels) => from + (pixels - LANE_LABEL_PX) / (node.clientWidth - LANE_LABEL_PX) * (to - from);

  function move(zoom, shift, centre = (from + to) / 2) {
    const span = Math.max(1e-7, Math.min((to - from) * zoom, last - first));
    from = Math.max(first, Math.min(centre - (centre - from) * span / (to - from || 1) + shift * span, last - span));
    to = from + span;
    node.redraw();
  }

  node.addEventListener("dblclick", (event) => move(0.25, 0, timeAt(event.offsetX)));
  node.addEventListener("pointermove", (event) => event.buttons && move(1, -event.movementX / (node.clientWidth - LANE_LABEL_PX)));
  node.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    move(event.deltaY > 0 ? 1.4 : 0.7, 0, timeAt(event.offsetX));
  });
  withTooltip(node, (event) => {
    const row = rows.find((each) => event.offsetY >= each.top && event.offsetY < each.top + BAR_PX);
    const bar = row && row.bars.find((each) => each.end >= timeAt(event.offsetX - 1) && each.start <= timeAt(event.offsetX + 1));
    return bar && [timeline.names[bar.name][0], `${duration(bar.end - bar.start)} from ${bar.start.toFixed(6)} s`,
      bar.spans > 1 ? `The longest of ${formatted(bar.spans)} that are drawn as one` : ""];
  });
  const button = (text, zoom, shift) => element("button", {onclick: () => move(zoom, shift)}, text);
  return [element("div", {class: "tools"}, button("Zoom in", 0.5, 0), button("Zoom out", 2, 0), button("Earlier", 1, -0.5),
    button("Later", 1, 0.5), element("span", {class: "muted"}, "Drag to move; double-click or Ctrl+wheel to zoom.")), node,
  legend([[TASK_COLOURS[0], "tasks and frames"], ["var(--mpi)", "MPI calls"], ["#a8adb5", "paused"]]),
  reason(`Lanes are named rank: thread. ${timeline.omitted ? `${counted(timeline.omitted, "lane")} left out. ` : ""}` +
    "hpcreport export --format perfetto gives every event of every rank.")];
}
