// A stacked bar for each row. Every bar spans the whole width, and its parts are shares of it.

function drawShares(canvas, { parts, bars }, width) {
  // Where a label and its text do not fit on one line, the text takes a second.
  const extra = bars.some((bar) => textWidth(bar.label) + 1.1 * textWidth(bar.text) + 16 > width) ? 15 : 0;
  const pitch = 46 + extra;
  const svg = frame(canvas, width, bars.length * pitch + 4);
  const spots = bars.flatMap((bar, index) => {
    const y = index * pitch + 4 + extra;
    const group = svg.append("g").attr("class", "stack");
    label(group, shorten(bar.label, width), 0, y + 9 - extra).append("title").text(bar.label);
    label(group, bar.text, extra ? 0 : width, y + 9, extra ? "start" : "end").classed("tag", true);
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
