// Scales, their ticks, and the two axes.

const LOG_STEPS = [[1, 1.5, 2, 3, 4, 5, 7], [1, 2, 5], [1, 3], [1]];

// An AUTO axis is logarithmic when its values span too much for a linear one to show the small ones.
function scaleOf(axis, values, range) {
  const [least = 0, most = 0] = d3.extent(values);
  if (least > 0 && (axis.scale === "LOG" || (axis.scale === "AUTO" && most / least > 25))) {
    return logScale(axis, least, most, range);
  }
  if (axis.scale === "TIGHT") return d3.scaleLinear(least < most ? [least, most] : [least - 1, most + 1], range);
  const share = axis.unit === "%";
  const scale = d3.scaleLinear([Math.min(0, least), Math.max(most * 1.04, share ? 1 : 0) || 1], range).nice(5);
  return share && scale.domain()[1] > 100 ? scale.domain([0, Math.max(100, most)]) : scale;
}

// Unless the axis has ticks of its own, it ends on a tick, so that the labels reach the greatest value.
function logScale(axis, least, most, range) {
  const margin = Math.max(1.04, (most / least) ** 0.05);
  const low = least / margin;
  const count = Math.max(3, Math.abs(range[1] - range[0]) / 50);
  const decades = d3.range(Math.floor(Math.log10(low)), Math.ceil(Math.log10(most)) + 1);
  const upToMost = (ticks) => ticks.filter((value, i) => value >= low && (i === 0 || ticks[i - 1] < most));
  const step = d3.tickStep(low, most, count);
  const candidates = most / low < 4
    ? [d3.range(Math.floor(low / step), Math.ceil(most / step) + 1).map((i) => i * step)]
    : LOG_STEPS.map((steps) => decades.flatMap((power) => steps.map((each) => each * 10 ** power)));
  const values = candidates.map(upToMost).find((ticks) => ticks.length <= count + 2) ?? upToMost(candidates.at(-1));
  const high = axis.ticks.length > 0 ? most * margin : values.at(-1);
  return Object.assign(d3.scaleLog([low, high], range), { logarithmic: true, values });
}

function ticksOf(axis, scale, count) {
  if (axis.ticks.length > 0) {
    const [low, high] = scale.domain();
    return axis.ticks.filter((tick) => tick.value >= low && tick.value <= high);
  }
  const values = scale.values ?? scale.ticks(count);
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
