// Series against two axes: sweeps, percentiles, timelines, searches and trends.

const measured = (series) => series.points.filter((point) => point.y !== undefined);

// Gives a style to each series, or when there are too many to tell apart, to a few from the lowest to the highest.
function firstSlots(all) {
  if (all.length <= DASHES.length) return new Map(all.map((series, index) => [series, index]));
  const ranked = d3.sort(all, (series) => d3.mean(measured(series), (point) => point.y));
  return new Map(d3.range(5).map((slot) => [ranked[Math.round(slot * (ranked.length - 1) / 4)], slot]));
}

function toggleSlot(slots, series) {
  if (slots.delete(series)) return;
  if (slots.size === DASHES.length) slots.delete(slots.keys().next().value);
  const taken = new Set(slots.values());
  slots.set(series, d3.range(DASHES.length).find((slot) => !taken.has(slot)));
}

function describePoint(plot, series, point) {
  const unit = plot.y.unit;
  const bound = (value) => (value === undefined ? "unknown" : quantity(value, unit));
  const range = point.expected?.range;
  const place = plot.x.ticks.find((tick) => tick.value === point.x)?.label ?? number(point.x);
  return [
    series.label,
    point.note ?? `${plot.x.label}: ${place}`,
    `${point.tag ?? ""} ${quantity(point.y, unit)}`.trim(),
    point.interval && `95% interval: ${bound(point.interval.low)} to ${bound(point.interval.high)}`,
    point.expected && `${plot.expected}: ${quantity(point.expected.value, unit)}`,
    range && `its range: ${bound(range.low)} ${range.high === undefined ? "or more" : `to ${bound(range.high)}`}`,
  ].filter(Boolean).join("\n");
}

// Dashes tell lines apart, so a chart's only line has none.
const dashes = (plot, slot) => (plot.series.filter((series) => series.marks !== "POINTS").length > 1 ? DASHES[slot] : null);

function drawSeries(group, plot, series, x, y) {
  const slot = plot.slots.get(series);
  if (series.marks !== "POINTS") {
    const line = d3.line((point) => x(point.x), (point) => y(point.y)).defined((point) => point.y !== undefined);
    group.append("path").attr("class", "line").attr("d", line(series.points)).attr("stroke-dasharray", dashes(plot, slot));
  }
  if (slot === undefined) return;
  let lastTag = -Infinity;
  for (const [index, point] of series.points.entries()) {
    if (point.y === undefined) continue;
    const [left, top] = [x(point.x), y(point.y)];
    const alone = [index - 1, index + 1].every((next) => series.points[next]?.y === undefined);
    const upright = (at, value, interval) => {
      const along = (end) => (end === undefined ? undefined : y(value) - y(end));
      whisker(group.append("g").attr("transform", `translate(${at},${y(value)}) rotate(-90)`),
        0, along(interval.low), along(interval.high));
    };
    if (point.interval) upright(left, point.y, point.interval);
    if (point.expected?.range) upright(left + 10, point.expected.value, point.expected.range);
    if (point.expected) marker(group, "hollow", slot, left + 10, y(point.expected.value));
    if (series.marks !== "LINE" || alone) marker(group, "marker", slot, left, top);
    if (point.tag && Math.abs(left - lastTag) > 16) {
      label(group, point.tag, left - 5, top - 10, "end").classed("tag", true);
      lastTag = left;
    }
  }
}

// Names each series at its right end, moving names apart where they would overlap.
function nameEnds(svg, slots, x, y, left, room) {
  const ends = [...slots].filter(([series]) => measured(series).length > 0)
    .map(([series, slot]) => ({ series, slot, last: measured(series).at(-1) }))
    .map((end) => ({ ...end, top: y(end.last.y) }));
  ends.sort((a, b) => a.top - b.top);
  ends.forEach((end, i) => { end.top = Math.max(end.top, (ends[i - 1]?.top ?? -Infinity) + 14); });
  ends.reverse().forEach((end, i) => { end.top = Math.min(end.top, (ends[i - 1]?.top ?? y.range()[0] + 14) - 14); });
  for (const end of ends) {
    const group = svg.append("g").style("color", colour(end.slot));
    group.append("polyline").attr("class", "leader")
      .attr("POINTS", [x(end.last.x), y(end.last.y), left - 12, y(end.last.y), left - 3, end.top]);
    label(group, shorten(end.series.label, room), left, end.top);
  }
}

function drawRules(svg, plot, x, y, left, right) {
  const [bottom, top] = y.range();
  const written = [];
  for (const rule of plot.rules) {
    const group = svg.append("g").attr("class", rule.direction === "DIVIDER" ? "divider" : "rule");
    if (rule.direction === "HORIZONTAL") {
      segment(group, left, y(rule.value), right, y(rule.value));
      label(group, rule.label, right, y(rule.value) - 9, "end");
      continue;
    }
    const at = x(rule.value);
    segment(group, at, top, at, bottom);
    const flipped = at + textWidth(rule.label) > right && at - left > right - at;
    const text = shorten(rule.label, (flipped ? at - left : right - at) - 5);
    const from = flipped ? at - textWidth(text) : at;
    const row = d3.range(4).find((index) => (written[index] ?? -Infinity) < from);
    if (row === undefined || text === "") continue;
    written[row] = from + textWidth(text) + 8;
    label(group, text, at + (flipped ? -5 : 5), top + 4 + row * 14, flipped ? "end" : "start");
  }
}

function plotLegend(canvas, plot, redraw) {
  const legend = canvas.append("div").attr("class", "legend");
  for (const series of plot.series.length > 1 ? plot.series.filter((each) => measured(each).length > 0) : []) {
    const slot = plot.slots.get(series);
    legendEntry(legend, series.label, (swatch) => {
      swatch.style("color", slot === undefined ? "var(--faint)" : colour(slot));
      if (series.marks !== "POINTS") segment(swatch, 1, 7, 25, 7).attr("class", "line").attr("stroke-dasharray", dashes(plot, slot));
      if (series.marks !== "LINE" && slot !== undefined) marker(swatch, "marker", slot, 13, 7);
    }, "button").datum(series).attr("aria-pressed", slot !== undefined).on("click", () => {
      const scrolled = legend.property("scrollTop");
      toggleSlot(plot.slots, series);
      redraw();
      canvas.select(".legend").property("scrollTop", scrolled)
        .selectAll("button").filter((each) => each === series).node().focus();
    });
  }
  if (plot.series.some((series) => series.points.some((point) => point.expected !== undefined))) {
    legendEntry(legend, expectedLabel(plot, plot.series.flatMap(measured)), (swatch) => marker(swatch, "hollow", 0, 13, 7));
  }
}

function drawPlot(canvas, plot, width, redraw) {
  plot.slots ??= firstSlots(plot.series);
  const points = plot.series.flatMap(measured);
  const ruled = (level) => plot.rules.filter((rule) => (rule.direction === "HORIZONTAL") === level).map((rule) => rule.value);
  const onlyLines = plot.series.every((series) => series.marks === "LINE");
  const named = width > 700 && plot.series.length > 1 && onlyLines;
  const room = named ? Math.min(260, d3.max(plot.series, (series) => textWidth(series.label)) + 1) : 0;
  const inset = onlyLines ? 0 : 22;
  const [left, right, bottom] = [46, width - (named ? room + 16 : 4), plot.height - 42];
  const places = plot.series.flatMap((series) => series.points.map((point) => point.x));
  const x = scaleOf(plot.x, [...places, ...ruled(false)], [left + inset, right - inset]);
  const heights = points.flatMap((point) => [point.y, ...extent(point)]);
  const y = scaleOf(plot.y, [...heights, ...ruled(true)], [bottom, 42]);

  const svg = frame(canvas, width, plot.height);
  leftAxis(svg, plot.y, y, left, right);
  bottomAxis(svg, plot.x, x, bottom);
  const spots = [];
  // Series with intervals stand a little apart, so that one's whiskers do not hide another's.
  const step = points.some((point) => point.interval) ? 3 : 0;
  for (const series of d3.sort(plot.series, (each) => plot.slots.has(each))) {
    const slot = plot.slots.get(series);
    const group = svg.append("g").attr("class", slot === undefined ? "series muted" : "series");
    if (slot !== undefined) group.style("color", colour(slot));
    const shift = slot === undefined ? 0 : (slot - (plot.slots.size - 1) / 2) * step;
    drawSeries(group, plot, series, (value) => x(value) + shift, y);
    for (const point of measured(series)) {
      spots.push({ x: x(point.x) + shift, y: y(point.y), text: () => describePoint(plot, series, point) });
    }
  }
  drawRules(svg, plot, x, y, left, right);
  if (named) nameEnds(svg, plot.slots, x, y, right + 14, room);
  plotLegend(canvas, plot, redraw);
  tooltip(canvas, svg, spots);
}
