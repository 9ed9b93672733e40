const SERIES_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];
const PLOT_PX = 240;

// Each series is {name, points: [[ranks, value]]}, and may be isIdeal. Ranks go on a logarithmic axis.
function rankPlot(label, series, format) {
  const points = series.flatMap((line) => line.points).filter(([, value]) => value !== null);
  const ranks = [...new Set(points.map(([count]) => count))].sort((a, b) => a - b);
  const top = 1.08 * largest(points, ([, value]) => value) || 1;
  const colourOf = (line, i) => (line.isIdeal ? "#8a919c" : SERIES_COLOURS[i % SERIES_COLOURS.length]);
  const node = canvas(label, PLOT_PX + 2 * AXIS_BELOW, (context, width) => {
    const left = AXIS_LEFT + 20;
    const x = (count) => left + (Math.log(count / ranks[0]) / Math.log(ranks[ranks.length - 1] / ranks[0]) || 0) * (width - left - 24);
    const y = (value) => PLOT_PX - value / top * (PLOT_PX - 6);
    for (const value of ticks(0, top, 5)) {
      drawLabel(context, format(value), left - 10, y(value), "right");
      context.fillStyle = themeColour("line");
      context.fillRect(left, Math.round(y(value)), width - left - 24, 1);
    }
    ranks.forEach((count) => drawLabel(context, formatted(count), x(count), PLOT_PX + 14));
    drawLabel(context, "ranks", (left + width) / 2, PLOT_PX + 32);
    series.forEach((line, i) => {
      const known = line.points.filter(([, value]) => value !== null);
      context.strokeStyle = context.fillStyle = colourOf(line, i);
      context.lineWidth = 2;
      context.setLineDash(line.isIdeal ? [4, 4] : []);
      context.beginPath();
      known.forEach(([count, value]) => context.lineTo(x(count), y(value)));
      context.stroke();
      if (!line.isIdeal) known.forEach(([count, value]) => context.fillRect(x(count) - 3, y(value) - 3, 6, 6));
    });
  });
  return figure(label, node, legend(series.map((line, i) => [colourOf(line, i), line.name])));
}
