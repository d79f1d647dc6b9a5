// One value a row, as a bar, or as a dot where it has an interval or the scale has no zero.

const ROW_HEIGHT = 38;

function drawRows(canvas, chart, width) {
  const values = chart.rows.flatMap((row) => [row.value, ...extent(row)]);
  const top = chart.rules.length > 0 ? 24 : 6;
  const bottom = top + chart.rows.length * ROW_HEIGHT;
  const x = scaleOf(chart.axis, [...values, ...chart.span, ...chart.rules.map((rule) => rule.value)], [6, width - 22]);
  const dots = x.logarithmic || chart.rows.some((row) => row.interval);
  const svg = frame(canvas, width, bottom + 42);
  bottomAxis(svg, chart.axis, x, bottom, top);

  let free = -Infinity;
  for (const rule of d3.sort(chart.rules, (each) => each.value)) {
    const group = svg.append("g").attr("class", rule.direction === "DIVIDER" ? "divider" : "rule");
    const half = textWidth(rule.label) / 2;
    const centre = Math.max(half, Math.min(x(rule.value), width - half));
    segment(group, x(rule.value), top - 4, x(rule.value), bottom);
    if (centre - half < free || rule.label === "") continue;
    label(group, rule.label, centre, 10, "middle");
    free = centre + half + 4;
  }

  chart.rows.forEach((row, index) => {
    const y = top + index * ROW_HEIGHT;
    label(svg, shorten(row.label, width - textWidth(row.text) - 16), 0, y + 10).append("title").text(row.label);
    label(svg, row.text, width, y + 10, "end").classed("tag", true);
    const marks = svg.append("g").attr("class", "series")
      .attr("transform", `translate(0,${y + 25})`).style("color", colour(0));
    const at = x(row.value);
    const along = (value) => (value === undefined ? undefined : x(value));
    if (!dots) box(marks, "bar", Math.min(at, x(0)), -4, Math.max(1, Math.abs(at - x(0))), 8);
    if (dots) segment(marks, 0, 0, at, 0).attr("class", "leader");
    if (row.interval) whisker(marks, at, along(row.interval.low), along(row.interval.high));
    if (dots) marker(marks, "marker", 0, at, 0);
    if (!row.expected) return;
    const { value, range } = row.expected;
    // A range lies beneath the row, clear of the measured interval.
    const model = marks.append("g").attr("transform", `translate(0,${range ? 8 : 0})`).style("color", "var(--ink)");
    if (range) whisker(model, x(value), along(range.low), along(range.high));
    marker(model, "hollow", 3, x(value), 0);
  });

  if (chart.rows.some((row) => row.expected !== undefined)) {
    legendEntry(canvas.append("div").attr("class", "legend"), expectedLabel(chart, chart.rows), (swatch) => marker(swatch, "hollow", 3, 13, 7));
  }
}
