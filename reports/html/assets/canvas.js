function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

// A function from 0..1 to a colour between the theme's, which are #rrggbb.
function colourScale(...names) {
  const stops = names.map((name) => [1, 3, 5].map((at) => parseInt(themeColour(name).substr(at, 2), 16)));
  return (share) => {
    const place = Math.max(0, Math.min(0.9999, share)) * (stops.length - 1);
    const [from, to] = stops.slice(Math.floor(place));
    return `rgb(${from.map((part, i) => Math.round(part + (to[i] - part) * (place % 1)))})`;
  };
}

function scaleLegend(low, high, ...names) {
  const background = `linear-gradient(to right, ${names.map((name) => `var(--${name})`)})`;
  return element("div", {class: "legend"}, element("span", {}, low, element("i", {class: "scale", style: {background}}), high));
}

// Round values between two others, about `count` of them.
function ticks(from, to, count, least = 0) {
  const rough = Math.max((to - from) / count, least, 1e-12);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough);
  const values = [];
  for (let i = Math.ceil(from / step); i * step <= to; i++) values.push(Number((i * step).toPrecision(12)));
  return values;
}

// draw(context, width) runs once the canvas has its place, and again when its width changes.
function canvas(label, height, draw) {
  const node = element("canvas", {role: "img", "aria-label": label, style: {height: `${height}px`}});
  node.redraw = () => {
    const scale = Math.max(devicePixelRatio, 1);
    node.width = node.clientWidth * scale;
    node.height = height * scale;
    const context = node.getContext("2d");
    context.scale(scale, scale);
    context.font = `11px ${getComputedStyle(document.body).fontFamily}`;
    context.textBaseline = "middle";
    draw(context, node.clientWidth);
  };
  return node;
}

function drawCanvases() {
  document.querySelectorAll("canvas").forEach((node) => node.redraw());
}

function drawLabel(context, text, x, y, align = "center", colour = themeColour("muted")) {
  context.fillStyle = colour;
  context.textAlign = align;
  context.fillText(text, x, y);
}
