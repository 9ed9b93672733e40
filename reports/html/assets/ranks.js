const AXIS_LEFT = 46;
const AXIS_BELOW = 22;
const RANKS_DRAWN_APART = 32;

// Where a rank's row is drawn, for `count` ranks over `height` pixels.
function drawRankAxis(context, count, height) {
  for (const rank of ticks(0, count - 1, Math.max(2, height / 28), 1)) {
    drawLabel(context, String(rank), AXIS_LEFT - 6, Math.max(6, (rank + 0.5) / count * height), "right");
  }
}

function heatMap(heat, rankCount, view) {
  if (!heat.rows.length) return reason("No time slices were kept: the run was paused, or they did not fit the data limit.");
  const height = Math.min(384, Math.max(96, 24 * rankCount));
  const end = largest(heat.rows, (row) => row.end_s);
  const node = canvas("Each rank's share of time in MPI, over the run", height + AXIS_BELOW, (context, width) => {
    const colour = colourScale("useful", "neutral", "mpi");
    const x = (seconds) => Math.round(AXIS_LEFT + seconds / end * (width - AXIS_LEFT));
    const y = (rank) => Math.round(rank / rankCount * height);
    const gap = rankCount <= RANKS_DRAWN_APART ? 1 : 0;
    for (const row of heat.rows) {
      context.fillStyle = colour(row.mpi_share);
      context.globalAlpha = view.rank === null || (view.rank >= row.first_rank && view.rank <= row.last_rank) ? 1 : 0.3;
      context.fillRect(x(row.start_s), y(row.first_rank), x(row.end_s) - x(row.start_s),
        y(row.last_rank + 1) - y(row.first_rank) - gap);
    }
    context.globalAlpha = 1;
    drawRankAxis(context, rankCount, height);
    for (const seconds of ticks(0, end * 0.96, width / 110)) drawLabel(context, duration(seconds), x(seconds), height + 13);
  });
  const cellAt = (event) => {
    const seconds = (event.offsetX - AXIS_LEFT) / (node.clientWidth - AXIS_LEFT) * end;
    const rank = Math.floor(event.offsetY / height * rankCount);
    return heat.rows.find((row) => rank >= row.first_rank && rank <= row.last_rank && seconds >= row.start_s && seconds < row.end_s);
  };
  node.id = "heat";
  node.addEventListener("click", (event) => cellAt(event) && view.narrowToRank(cellAt(event).rank));
  withTooltip(node, (event) => {
    const cell = cellAt(event);
    return cell && [`Rank ${cell.rank}`, `${formatted(cell.mpi_share, "ratio")} in MPI, ${duration(cell.start_s)} to ${duration(cell.end_s)}`];
  });
  return [node, scaleLegend("all useful work", "all in MPI", "useful", "neutral", "mpi"),
    heat.rows[0].last_rank > heat.rows[0].first_rank && reason("Each row stands for several ranks, and shows the one that differs most.")];
}

// The colours span at least this ratio, so that nearly equal amounts look alike.
const NARROWEST_BYTES_RATIO = 100;

function communicationMatrix(matrix, rankCount, bin) {
  if (!matrix.rows.length) return reason("No point-to-point or one-sided message was sent.");
  const side = Math.min(340, Math.max(200, 40 * rankCount));
  const most = Math.log1p(largest(matrix.rows, (row) => row.bytes)) || 1;
  const smallest = matrix.rows.reduce((bytes, row) => Math.min(bytes, row.bytes), Infinity);
  const least = Math.min(most - Math.log(NARROWEST_BYTES_RATIO), Math.log1p(smallest));
  const at = (rank) => Math.round(Math.min(rank, rankCount) / rankCount * side);
  const node = canvas("Bytes sent from each rank to each other", side + AXIS_BELOW, (context) => {
    const colour = colourScale("faint", "strong");
    context.fillStyle = themeColour("track");
    context.fillRect(AXIS_LEFT, 0, side, side);
    for (const row of matrix.rows) {
      context.fillStyle = colour((Math.log1p(row.bytes) - least) / (most - least));
      context.fillRect(AXIS_LEFT + at(row.to), at(row.from), at(row.to + bin) - at(row.to), at(row.from + bin) - at(row.from));
    }
    drawRankAxis(context, rankCount, side);
    for (const rank of ticks(0, rankCount - 1, side / 48, 1)) {
      drawLabel(context, String(rank), AXIS_LEFT + (rank + 0.5) / rankCount * side, side + 13);
    }
  });
  const name = (rank) => (bin > 1 ? `ranks ${rank}-${Math.min(rank + bin, rankCount) - 1}` : `rank ${rank}`);
  withTooltip(node, (event) => {
    const [to, from] = [event.offsetX - AXIS_LEFT, event.offsetY].map((pixels) => Math.floor(pixels / side * rankCount / bin) * bin);
    const cell = matrix.rows.find((row) => row.from === from && row.to === to);
    return cell && [`From ${name(from)} to ${name(to)}`, `${size(cell.bytes)} in ${counted(cell.messages, "message")}`];
  });
  return [node, scaleLegend(size(Math.round(Math.max(0, Math.expm1(least)))), size(Math.round(Math.expm1(most))), "faint", "strong"),
    reason("Senders down, receivers across; the scale is logarithmic.")];
}

function rankTable(ranks, view) {
  const longest = largest(ranks.rows, (row) => row.useful_s + row.mpi_s);
  const split = (row) => element("span", {class: "bar wide"},
    element("i", {style: {width: percentage(row.useful_s / longest), background: "var(--useful)"}}),
    element("i", {style: {width: percentage(row.mpi_s / longest), background: "var(--mpi)"}}));
  const rows = ranks.rows.length > ROWS_AT_FIRST ? sortedRows(ranks.rows, "useful_s", -1) : ranks.rows;
  return [dataTable("ranks", {...ranks, rows}, [
    {key: "rank", title: "Rank", draw: (row) => view.rankLink(row.rank)},
    {key: "host", title: "Host"},
    {key: "useful_s", title: "Useful"},
    {key: "mpi_s", title: "In MPI"},
    {key: "mpi_s", title: "Useful and MPI", draw: split},
    {key: "peak_rss_bytes", title: "Peak memory"},
  ], {isCurrent: (row) => row.rank === view.rank}), noteList(ranks.notes)];
}
