// A flame graph is a page of its own, in a frame that can reach nothing of this one. It takes its width when it loads.

function drawFlame(canvas, { page, height }, width) {
  const controls = 72;
  const inner = canvas.append("iframe")
    .attr("sandbox", "allow-scripts allow-modals")
    .attr("title", canvas.node().previousElementSibling.textContent)
    .attr("width", width).attr("height", height + controls);
  // A frame has no size until it is laid out.
  inner.node().getBoundingClientRect();
  inner.attr("srcdoc", page);
}
