const stored = JSON.parse(document.getElementById("data").textContent);
const shownView = stored.kind === "report" && createView(stored, drawPage);
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  drawCanvases();
}

// What had the keyboard's focus gets it back, so narrowing does not lose the user's place.
function drawPage() {
  const page = {report: reportPage, diff: diffPage, scaling: scalingPage}[stored.kind](stored, shownView);
  const focused = document.activeElement.dataset.narrow;
  const toggleTheme = () => setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  document.title = `hpcprof: ${page.title}`;
  tooltip.hidden = true;
  document.body.replaceChildren(
    element("header", {}, element("p", {}, element("b", {}, "hpcprof"), page.subtitle), element("h1", {}, page.title)),
    element("nav", {"aria-label": "Sections"},
      element("div", {}, page.sections.map((part) => element("a", {href: `#${part.id}`}, part.firstChild.textContent))),
      page.tools, element("button", {id: "theme", "aria-label": "Switch between light and dark", onclick: toggleTheme}, "◐")),
    element("main", {}, page.sections), tooltip);
  drawCanvases();
  const again = [...document.querySelectorAll("[data-narrow]")].find((node) => node.dataset.narrow === focused);
  if (again) again.focus({preventScroll: true});
}

const followSystemTheme = () => setTheme(prefersDark.matches ? "dark" : "light");
prefersDark.addEventListener("change", followSystemTheme);
addEventListener("beforeprint", () => setTheme("light"));
addEventListener("afterprint", followSystemTheme);
addEventListener("resize", drawCanvases);
followSystemTheme();
drawPage();
