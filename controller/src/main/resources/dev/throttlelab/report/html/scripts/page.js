// Draws the first charts at once and the rest as they scroll into view, again when their width changes, and all for print.

const DRAW = { plot: drawPlot, rows: drawRows, shares: drawShares, episode: drawEpisode, lanes: drawLanes, flame: drawFlame };
const AT_ONCE = 24;
const drawings = new Map();

function draw(figure) {
  const width = figure.clientWidth;
  if (!drawings.has(figure)) drawings.set(figure, { data: JSON.parse(figure.querySelector("script").textContent) });
  const drawing = drawings.get(figure);
  if (width === 0 || width === drawing.width) return;
  drawing.width = width;
  const canvas = d3.select(figure).select(".canvas");
  const redraw = () => {
    canvas.selectChildren().remove();
    DRAW[drawing.data.kind](canvas, drawing.data, width, redraw);
  };
  redraw();
}

function openFold(hash) {
  const fold = document.getElementById(hash.slice(1));
  if (fold instanceof HTMLDetailsElement) fold.open = true;
}

document.documentElement.classList.add("scripts");
const figures = [...document.querySelectorAll("figure.chart")];
const unfolded = () => figures.filter((figure) => !figure.closest("details:not([open])"));
const observer = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => draw(entry.target)),
  { rootMargin: "600px" });

openFold(location.hash);
fit(tables);
unfolded().slice(0, AT_ONCE).forEach(draw);
figures.forEach((figure) => observer.observe(figure));
addEventListener("hashchange", () => openFold(location.hash));
// A link to the current address fires no hashchange.
addEventListener("click", (event) => openFold(event.target.closest("a")?.hash ?? ""));
// Lines to paste are selected when the keyboard reaches them, as they are by a click.
addEventListener("focusin", (event) => {
  if (event.target.matches(".code pre")) getSelection().selectAllChildren(event.target);
});
addEventListener("resize", () => fit(tables));
addEventListener("resize", () => unfolded().filter((figure) => drawings.has(figure)).forEach(draw));
addEventListener("beforeprint", () => unfolded().forEach(draw));
document.addEventListener("toggle", (event) => {
  if (!event.target.open) return;
  event.target.querySelectorAll("figure.chart").forEach(draw);
  fit(tables.filter((table) => event.target.contains(table)));
}, true);
