// Sorts a table by the column whose heading is pressed. Missing figures stay last in either direction.

const alphabet = new Intl.Collator("en", { numeric: true });

function sortBy(table, heading) {
  const way = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
  const byOrder = (a, b) => {
    const [x, y] = [a.dataset.order, b.dataset.order];
    return x === undefined || y === undefined ? (x === undefined) - (y === undefined) : way * (x - y);
  };
  const byText = (a, b) => way * alphabet.compare(a.textContent, b.textContent);
  const rows = [...table.tBodies[0].rows];
  const entry = (row) => row.cells[heading.cellIndex];
  const compare = rows.some((row) => "order" in entry(row).dataset) ? byOrder : byText;
  table.tBodies[0].append(...rows.sort((a, b) => compare(entry(a), entry(b))));
}

for (const heading of document.querySelectorAll("table.sortable th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  if (!button.querySelector("small")) button.append(document.createElement("small"));
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading.closest("table"), heading));
}
