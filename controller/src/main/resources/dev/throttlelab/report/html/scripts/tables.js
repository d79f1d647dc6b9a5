// Sorts tables, and rearranges those that are wider than the window.

const alphabet = new Intl.Collator("en", { numeric: true });

const UNITS = { us: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600, B: 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40 };
const QUANTITY = new RegExp(`(?<=^|[= ])(\\d{1,15}(?:,\\d{3}){0,4}(?:\\.\\d+)?)(${Object.keys(UNITS).join("|")})?(?![\\w.])`, "g");

// A collator takes the digits after a point for a whole number, so each quantity becomes one: 0.35 comes before 0.7.
function sortKey(text) {
  return text.replace(QUANTITY, (all, digits, unit) => BigInt(Math.round(digits.replaceAll(",", "") * (UNITS[unit] ?? 1) * 1e9)));
}

// Missing figures stay last in either direction.
function sortBy(table, heading) {
  const way = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
  const byOrder = (a, b) => {
    const [x, y] = [a.dataset.order, b.dataset.order];
    return x === undefined || y === undefined ? (x === undefined) - (y === undefined) : way * (x - y);
  };
  const byText = (a, b) => way * alphabet.compare(sortKey(a.textContent), sortKey(b.textContent));
  const rows = [...table.tBodies[0].rows];
  const entry = (row) => row.cells[heading.cellIndex];
  const compare = rows.some((row) => "order" in entry(row).dataset) ? byOrder : byText;
  table.tBodies[0].append(...rows.sort((a, b) => compare(entry(a), entry(b))));
}

// A table that does not fit becomes a list of labelled values for each row, so that no figure is hidden or clipped.
// Tables in closed folds wait, since measuring one makes the browser lay out its whole fold.
function fit(all) {
  const candidates = all.filter((table) => !table.closest("details:not([open])"));
  candidates.forEach((table) => table.classList.remove("stacked"));
  candidates.filter((table) => table.offsetWidth > table.parentElement.clientWidth + 1)
    .forEach((table) => table.classList.add("stacked"));
}

const tables = [...document.querySelectorAll("table:not(.heat)")];
for (const table of tables) {
  const rows = [...table.tBodies[0].rows];
  for (const heading of table.tHead.rows[0].cells) {
    for (const row of rows) row.cells[heading.cellIndex].dataset.label = heading.textContent.trim();
    if (rows.length < 2) continue;
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => sortBy(table, heading));
  }
}
