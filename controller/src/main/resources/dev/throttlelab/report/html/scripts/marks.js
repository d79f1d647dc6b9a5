// What every chart is made of: the frame, text, series styles, legends and tooltips.
// Users' text only ever reaches the page through text(), never as markup.

const DASHES = [null, "7 4", "1 4", "10 4 1 4", "4 4", "14 4", "7 4 1 4 1 4", "1 7"];
const SHAPES = [d3.symbolCircle, d3.symbolSquare, d3.symbolTriangle, d3.symbolDiamond,
  d3.symbolCross, d3.symbolStar, d3.symbolWye, d3.symbolCircle];
const ruler = Object.assign(document.createElement("canvas").getContext("2d"),
  { font: `12px ${getComputedStyle(document.body).fontFamily}` });

const colour = (slot) => `var(--series-${slot})`;
const shape = (slot, size = 64) => d3.symbol(SHAPES[slot], size)();
const textWidth = (text) => ruler.measureText(text).width;

function number(value) {
  return Math.abs(value) >= 1000 ? d3.format(",.0f")(value) : d3.format(".3~r")(value);
}

function quantity(value, unit) {
  return number(value) + (["", "%", "×"].includes(unit) ? "" : " ") + unit;
}

function shorten(text, pixels) {
  if (textWidth(text) <= Math.max(0, pixels)) return text;
  const letters = Math.max(4, Math.floor(text.length * pixels / textWidth(text)) - 1);
  const head = Math.floor((letters - 1) / 2);
  return `${text.slice(0, head)}…${text.slice(head + 1 - letters)}`;
}

function frame(canvas, width, height) {
  return canvas.append("svg")
    .attr("width", width).attr("height", height).attr("viewBox", [0, 0, width, height])
    .attr("role", "img").attr("aria-label", canvas.node().previousElementSibling.textContent);
}

function label(parent, text, x, y, anchor = "start") {
  return parent.append("text").attr("class", "halo")
    .attr("x", x).attr("y", y).attr("dy", "0.33em").attr("text-anchor", anchor).text(text);
}

function segment(parent, x1, y1, x2, y2) {
  return parent.append("line").attr("x1", x1).attr("y1", y1).attr("x2", x2).attr("y2", y2);
}

function box(parent, style, x, y, width, height) {
  return parent.append("rect").attr("class", style)
    .attr("x", x).attr("y", y).attr("width", width).attr("height", height);
}

function marker(parent, style, slot, x, y) {
  return parent.append("path").attr("class", style)
    .attr("d", shape(slot, style === "hollow" ? 40 : 72)).attr("transform", `translate(${x},${y})`);
}

// An interval along the x axis of `parent`. An end that the data cannot bound is dotted and has an arrow, not a cap.
function whisker(parent, at, low, high) {
  for (const [end, way] of [[low, -1], [high, 1]]) {
    const to = end ?? at + way * 20;
    parent.append("path").attr("class", end === undefined ? "whisker open" : "whisker").attr("d", `M${at},0H${to}`);
    parent.append("path").attr("class", "whisker")
      .attr("d", end === undefined ? `M${to - way * 4},-3L${to},0L${to - way * 4},3` : `M${to},-3.5V3.5`);
  }
}

// What a scale must hold of a point or a row, besides its value.
function extent({ interval, expected }) {
  return [interval?.low, interval?.high, expected?.value, expected?.range?.low, expected?.range?.high];
}

function expectedLabel(chart, items) {
  return chart.expected + (items.some((item) => item.expected?.range) ? ", with its range" : "");
}

// Adds an entry to a legend, and lets `draw` fill its swatch of 26 by 14 pixels.
function legendEntry(legend, text, draw, element = "span") {
  const entry = legend.append(element);
  draw(entry.append("svg").attr("width", 26).attr("height", 14).attr("aria-hidden", true));
  entry.append("span").text(text);
  return entry;
}

// Shows the text of whichever spot {x, y, text()} is nearest to the pointer.
function tooltip(canvas, svg, spots) {
  const tip = canvas.append("div").attr("class", "tooltip").attr("hidden", "");
  svg.on("pointerleave", () => tip.attr("hidden", "")).on("pointermove", (event) => {
    const [x, y] = d3.pointer(event);
    const distance = (spot) => Math.hypot(spot.x - x, spot.y - y);
    const spot = d3.least(spots, distance);
    if (!spot || distance(spot) > 60) {
      tip.attr("hidden", "");
      return;
    }
    tip.attr("hidden", null).text(spot.text());
    const [left, top] = d3.pointer(event, canvas.node());
    const room = canvas.node().clientWidth - tip.node().offsetWidth;
    tip.style("left", `${Math.max(0, Math.min(left + 12, room))}px`).style("top", `${top + 16}px`);
  });
}
