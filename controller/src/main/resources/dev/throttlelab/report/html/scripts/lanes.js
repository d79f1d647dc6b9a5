// A stack's worst episode: its slowest requests, over one lane of freezes for each service.

const LANE = 36;

function lanesLegend(canvas, requests, lanes) {
  const legend = canvas.append("div").attr("class", "legend");
  legendEntry(legend, "a request, from due to done", (swatch) => box(swatch, "running", 0, 3, 26, 8));
  for (const [blamed, text] of [[true, "a freeze of a service that causes the tail"], [false, "a freeze of another service"]]) {
    if (lanes.some((lane) => lane.blamed === blamed && lane.freezes.length > 0)) {
      legendEntry(legend, text, (swatch) => box(swatch, blamed ? "stalled" : "bystander", 0, 1, 26, 12));
    }
  }
  if (requests.some((request) => !request.ok)) {
    legendEntry(legend, "did not succeed", (swatch) => label(swatch, "✕", 13, 7, "middle").classed("bad", true));
  }
}

function drawLanes(canvas, { episode, lanes }, width) {
  // The episode's frozen times are those of the first service alone.
  const requests = episode.requests.map((request) => ({ ...request, frozen_ms: 0 }));
  const pitch = Math.min(14, Math.max(1.5, 220 / requests.length));
  const top = 22;
  const lanesTop = top + Math.max(70, requests.length * pitch + 20);
  const bottom = lanesTop + lanes.length * LANE + 4;
  const x = d3.scaleLinear([0, episode.length_ms], [1, width - 1]).clamp(true);
  const svg = frame(canvas, width, bottom + 42);
  const span = (parent, style, from, to, y, height) => box(parent, style, x(from), y, Math.max(1, x(to) - x(from)), height);

  const pattern = hatch(svg);
  for (const freeze of lanes.filter((lane) => lane.blamed).flatMap((lane) => lane.freezes)) {
    span(svg, "freeze", freeze.start_ms, freeze.end_ms, top, lanesTop - top).attr("fill", pattern);
  }
  bottomAxis(svg, { label: "milliseconds", unit: "", ticks: [] }, x, bottom);

  const middle = (index) => top + 10 + (index + 0.5) * pitch;
  const spots = requests.flatMap((request, index) => {
    const y = middle(index);
    const thickness = Math.max(1.2, pitch * 0.64);
    const bar = svg.append("g").attr("class", "request");
    span(bar, "running", request.due_ms, request.end_ms, y - thickness / 2, thickness);
    if (!request.ok) label(bar, "✕", x(request.end_ms), y, "middle").classed("bad", true);
    const along = d3.interpolate(x(request.due_ms), x(request.end_ms));
    return d3.quantize(along, 8).map((at) => ({ x: at, y, text: () => describeRequest(request) }));
  });

  lanes.forEach((lane, index) => {
    const y = lanesTop + index * LANE + 20;
    const group = svg.append("g").attr("class", "lane");
    const verdict = `: ${lane.verdict}`;
    label(group, shorten(lane.name, 0.9 * width - textWidth(verdict)) + verdict, 0, y - 9).classed("tag", lane.blamed);
    box(group, "track", 1, y, width - 2, 12);
    for (const freeze of lane.freezes) {
      span(group, lane.blamed ? "stalled" : "bystander", freeze.start_ms, freeze.end_ms, y, 12);
      const text = () => `${lane.name} was frozen for ${quantity(freeze.end_ms - freeze.start_ms, "ms")}`;
      spots.push({ x: x((freeze.start_ms + freeze.end_ms) / 2), y: y + 6, text });
    }
  });

  const slowest = d3.maxIndex(requests, (request) => request.end_ms - request.due_ms);
  labelSlowest(svg, requests[slowest], x, middle(slowest), width);
  lanesLegend(canvas, requests, lanes);
  tooltip(canvas, svg, spots);
}
