// Draws the first charts at once and the rest as they come near, again when their width changes, and all for print.

const DRAW = { plot: drawPlot, rows: drawRows, episode: drawEpisode };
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
    DRAW[figure.dataset.kind](canvas, drawing.data, width, redraw);
  };
  redraw();
}

function openLinkedFold() {
  const fold = document.getElementById(location.hash.slice(1));
  if (fold instanceof HTMLDetailsElement) fold.open = true;
}

document.documentElement.classList.add("scripts");
const figures = [...document.querySelectorAll("figure.chart")];
const unfolded = () => figures.filter((figure) => !figure.closest("details:not([open])"));
const nearness = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => draw(entry.target)),
  { rootMargin: "600px" });

openLinkedFold();
unfolded().slice(0, AT_ONCE).forEach(draw);
figures.forEach((figure) => nearness.observe(figure));
addEventListener("hashchange", openLinkedFold);
addEventListener("resize", () => unfolded().filter((figure) => drawings.has(figure)).forEach(draw));
addEventListener("beforeprint", () => unfolded().forEach(draw));
document.addEventListener("toggle", (event) => {
  if (event.target.open) event.target.querySelectorAll("figure.chart").forEach(draw);
}, true);
