"use strict";

// Strings become text nodes, never markup, so users' names stay text.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes || {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

function percentage(share) {
  return `${100 * Math.max(0, Math.min(1, share || 0))}%`;
}

function reason(...sentences) {
  return element("p", {class: "reason"}, sentences.flat().join(" "));
}

function noteList(notes) {
  return notes.length && element("ul", {class: "notes"}, notes.map((note) => element("li", {}, note))) || null;
}

function legend(entries) {
  return element("div", {class: "legend"}, entries.map(([colour, label]) =>
    element("span", {}, element("i", {style: {background: colour}}), label)));
}

function section(id, title, lead, ...content) {
  return element("section", {id, "aria-labelledby": `${id}-title`},
    element("h2", {id: `${id}-title`}, title), lead && element("p", {class: "lead"}, lead), content);
}

function figure(title, ...content) {
  return element("div", {class: "figure"}, element("h3", {}, title), content);
}

function columns(...children) {
  return element("div", {class: "columns"}, children);
}

const tooltip = element("div", {id: "tooltip", role: "tooltip", hidden: ""});

function showTooltip(event, lines) {
  tooltip.hidden = !lines;
  if (!lines) return;
  tooltip.replaceChildren(...lines.map((line, i) => element(i ? "div" : "strong", {}, line)));
  tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20))}px`;
  tooltip.style.top = `${Math.min(event.clientY + 16, innerHeight - tooltip.offsetHeight - 8)}px`;
}

function withTooltip(node, describe) {
  node.addEventListener("pointermove", (event) => showTooltip(event, describe(event)));
  node.addEventListener("pointerleave", (event) => showTooltip(event, null));
  return node;
}
