// Scales, their ticks, and the two axes.

// An `auto` axis is logarithmic when its values span too much for a linear one to show the small ones.
function scaleOf(axis, values, range) {
  const [least = 0, most = 0] = d3.extent(values);
  const logarithmic = least > 0 && (axis.scale === "log" || (axis.scale === "auto" && most / least > 25));
  if (logarithmic) {
    const margin = Math.max(1.04, (most / least) ** 0.05);
    return Object.assign(d3.scaleLog([least / margin, most * margin], range), { logarithmic });
  }
  if (axis.scale === "tight") return d3.scaleLinear(least < most ? [least, most] : [least - 1, most + 1], range);
  const floor = axis.unit === "%" ? 1 : 0;
  return d3.scaleLinear([Math.min(0, least), Math.max(most * 1.04, floor) || 1], range).nice(5);
}

function logTicks(scale, count) {
  const [low, high] = scale.domain();
  if (high / low < 4) return d3.ticks(low, high, count);
  const decades = d3.range(Math.floor(Math.log10(low)), Math.ceil(Math.log10(high)) + 1);
  const within = (steps) => decades.flatMap((power) => steps.map((step) => step * 10 ** power))
    .filter((value) => value >= low && value <= high);
  return [[1, 1.5, 2, 3, 4, 5, 7], [1, 2, 5], [1, 3]].map(within).find((ticks) => ticks.length <= count + 2) ?? within([1]);
}

function ticksOf(axis, scale, count) {
  if (axis.ticks.length > 0) {
    const [low, high] = scale.domain();
    return axis.ticks.filter((tick) => tick.value >= low && tick.value <= high);
  }
  const values = scale.logarithmic ? logTicks(scale, count) : scale.ticks(count);
  const format = d3.max(values) >= 1e6 ? d3.format("~s") : d3.format(",.6~r");
  const suffix = ["%", "×"].includes(axis.unit) ? axis.unit : "";
  return values.map((value) => ({ value, label: format(value) + suffix }));
}

// Draws the horizontal axis under `bottom`, leaving out labels that would touch. Grid lines rise to `top`.
function bottomAxis(svg, axis, scale, bottom, top = bottom) {
  const group = svg.append("g").attr("class", "axis");
  const [left, right] = scale.range();
  const width = Number(svg.attr("width"));
  let free = -Infinity;
  for (const tick of ticksOf(axis, scale, Math.max(3, (right - left) / 90))) {
    const x = scale(tick.value);
    const half = textWidth(tick.label) / 2;
    const centre = Math.max(half, Math.min(x, width - half));
    if (centre - half < free) continue;
    free = centre + half + Math.max(8, half / 2);
    segment(group, x, top, x, bottom + 4);
    label(group, tick.label, centre, bottom + 14, "middle");
  }
  const title = [axis.label, scale.logarithmic && "log scale"].filter(Boolean).join(", ");
  label(group, title, (left + right) / 2, bottom + 32, "middle");
}

function leftAxis(svg, axis, scale, left, right) {
  const group = svg.append("g").attr("class", "axis");
  const [bottom, top] = scale.range();
  for (const tick of ticksOf(axis, scale, Math.max(3, (bottom - top) / 50))) {
    segment(group, left, scale(tick.value), right, scale(tick.value));
    label(group, tick.label, left - 6, scale(tick.value), "end");
  }
  segment(group, left, bottom, right, bottom).attr("class", "base");
  label(group, [axis.label, scale.logarithmic && "log scale"].filter(Boolean).join(", "), 0, 10);
}
