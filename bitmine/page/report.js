const table = document.getElementById("sets");
const headers = [...table.tHead.rows[0].cells];
const rows = [...table.tBodies[0].rows];

function compare(a, b) {
  return "value" in a.dataset ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent);
}

headers.forEach((header, column) => header.addEventListener("click", () => {
  const sorted = header.getAttribute("aria-sort");
  // Measures start with the largest; the rank and the items start from the top.
  const ascending = sorted ? sorted === "descending" : column < 2;
  headers.forEach(other => other.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const order = (a, b) => (ascending ? 1 : -1) * compare(a.cells[column], b.cells[column]);
  table.tBodies[0].append(...[...rows].sort(order));
}));

document.getElementById("filter").addEventListener("input", event => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  rows.forEach(row => { row.hidden = !words.every(word => row.dataset.words.toLowerCase().includes(word)); });
  document.getElementById("shown").textContent = `${rows.filter(row => !row.hidden).length} of ${rows.length}`;
});
