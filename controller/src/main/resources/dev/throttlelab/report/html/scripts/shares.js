// A stacked bar for each row. Every bar spans the whole width, and its parts are shares of it.

const BAR_PITCH = 46;

function drawShares(canvas, { parts, bars }, width) {
  const svg = frame(canvas, width, bars.length * BAR_PITCH + 4);
  const spots = bars.flatMap((bar, index) => {
    const y = index * BAR_PITCH + 4;
    const group = svg.append("g").attr("class", "stack");
    label(group, shorten(bar.label, width - 1.1 * textWidth(bar.text) - 16), 0, y + 9).append("title").text(bar.label);
    label(group, bar.text, width, y + 9, "end").classed("tag", true);
    const ends = d3.cumsum(bar.shares);
    return bar.shares.flatMap((share, part) => {
      if (share <= 0) return [];
      const [left, length] = [(ends[part] - share) * width, share * width];
      const percent = share < 0.01 ? "<1%" : d3.format(".0%")(share);
      const full = `${parts[part]} ${percent}`;
      const text = [full, percent].find((each) => textWidth(each) + 8 < length);
      box(group, `part part-${part}`, left, y + 19, length, 20);
      if (text) label(group, text, left + length / 2, y + 29, "middle").attr("class", "inside");
      return d3.range(left, left + length, 12).map((x) => ({ x, y: y + 29, text: () => `${bar.label}\n${full}` }));
    });
  });
  const legend = canvas.append("div").attr("class", "legend");
  for (const [part, name] of parts.entries()) {
    if (bars.some((bar) => bar.shares[part] > 0)) legendEntry(legend, name, (swatch) => box(swatch, `part-${part}`, 0, 2, 26, 10));
  }
  tooltip(canvas, svg, spots);
}
