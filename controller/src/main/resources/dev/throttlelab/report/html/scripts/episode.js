// The worst episode of a cell: each request as a bar from its due time to its last byte, over the frozen intervals.

let hatches = 0;

function hatch(svg) {
  const id = `hatch-${hatches++}`;
  const pattern = svg.append("pattern").attr("id", id).attr("width", 6).attr("height", 6)
    .attr("patternUnits", "userSpaceOnUse").attr("patternTransform", "rotate(45)");
  box(pattern, "hatch-fill", 0, 0, 6, 6);
  segment(pattern, 3, 0, 3, 6).attr("class", "hatch-line");
  return `url(#${id})`;
}

function describeRequest(request) {
  const took = quantity(request.end_ms - request.due_ms, "ms");
  const frozen = request.frozen_ms > 0 ? `, ${quantity(request.frozen_ms, "ms")} of it frozen` : "";
  return `${request.ok ? "" : "failed after "}${took}${frozen}`;
}

function episodeLegend(canvas, episode) {
  const legend = canvas.append("div").attr("class", "legend");
  legendEntry(legend, "a request, from due to done", (swatch) => box(swatch, "running", 0, 3, 26, 8));
  if (episode.freezes.length > 0) {
    legendEntry(legend, "the same, stalled by a freeze", (swatch) => box(swatch, "stalled", 0, 5, 26, 4));
    legendEntry(legend, "frozen: the quota is spent", (swatch) => box(swatch, null, 0, 0, 26, 14).attr("fill", hatch(swatch)));
  }
  if (episode.requests.some((request) => !request.ok)) {
    legendEntry(legend, "did not succeed", (swatch) => label(swatch, "✕", 13, 7, "middle").classed("bad", true));
  }
}

// Labels the slowest request above the bars, where the text covers none of them, with a line down to its bar.
function labelSlowest(svg, request, x, y, width) {
  const text = `slowest: ${describeRequest(request)}`;
  const start = x(request.due_ms);
  segment(svg, start, 17, start, y).attr("class", "pointer");
  label(svg, text, Math.max(0, Math.min(start, width - 1.1 * textWidth(text))), 9).classed("tag slowest", true);
}

function drawEpisode(canvas, { episode }, width) {
  const { requests, freezes } = episode;
  const pitch = Math.min(14, Math.max(2, 280 / requests.length));
  const thickness = Math.max(1.5, pitch * 0.64);
  const top = 22;
  const bottom = top + Math.max(90, requests.length * pitch + 20);
  const x = d3.scaleLinear([0, episode.length_ms], [1, width - 1]).clamp(true);
  const svg = frame(canvas, width, bottom + 42);
  const span = (parent, style, from, to, y, height) => box(parent, style, x(from), y, Math.max(1, x(to) - x(from)), height);

  const pattern = hatch(svg);
  for (const freeze of freezes) span(svg, "freeze", freeze.start_ms, freeze.end_ms, top, bottom - top).attr("fill", pattern);
  bottomAxis(svg, { label: "milliseconds", unit: "", ticks: [] }, x, bottom);
  segment(svg.append("g").attr("class", "axis"), 0, bottom, width, bottom).attr("class", "base");

  const middle = (index) => top + 10 + (index + 0.5) * pitch;
  const spots = requests.flatMap((request, index) => {
    const y = middle(index);
    const bar = svg.append("g").attr("class", "request");
    let from = request.due_ms;
    for (const freeze of freezes.filter((each) => each.end_ms > request.due_ms && each.start_ms < request.end_ms)) {
      if (freeze.start_ms > from) span(bar, "running", from, freeze.start_ms, y - thickness / 2, thickness);
      const until = Math.min(freeze.end_ms, request.end_ms);
      span(bar, "stalled", Math.max(from, freeze.start_ms), until, y - thickness / 4, thickness / 2);
      from = until;
    }
    if (from < request.end_ms) span(bar, "running", from, request.end_ms, y - thickness / 2, thickness);
    if (!request.ok) label(bar, "✕", x(request.end_ms), y, "middle").classed("bad", true);
    const along = d3.interpolate(x(request.due_ms), x(request.end_ms));
    return d3.quantize(along, 8).map((at) => ({ x: at, y, text: () => describeRequest(request) }));
  });

  const slowest = d3.maxIndex(requests, (request) => request.end_ms - request.due_ms);
  labelSlowest(svg, requests[slowest], x, middle(slowest), width);
  episodeLegend(canvas, episode);
  tooltip(canvas, svg, spots);
}
