"use strict";
const table = document.querySelector("#students table");
const body = table.tBodies[0];
const rows = [...body.rows];
const search = document.querySelector("#search");
const status = document.querySelector("#status");
const subset = document.querySelector("#subset");
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const names = rows.map((row) => plain(row.cells[0].textContent));
let chosen = null;

function filter() {
  const words = plain(search.value).split(/\s+/);
  rows.forEach((row, n) => {
    row.hidden = !(
      words.every((word) => names[n].includes(word)) &&
      (!status.value || row.cells[1].textContent === status.value) &&
      (!chosen || chosen.has(n))
    );
  });
  subset.hidden = !chosen;
  const shown = rows.filter((row) => !row.hidden).length;
  document.querySelector("#shown").textContent = `Showing ${shown} of ${rows.length}`;
}

function sort(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const numeric = heading.classList.contains("n");
  const keyed = rows.map((row) => {
    const text = row.cells[heading.cellIndex].textContent;
    return { row, key: numeric ? parseFloat(text) : text };
  });
  // No mark is not a low mark: those rows come last either way.
  keyed.sort(({ key: a }, { key: b }) =>
    numeric ? isNaN(a) - isNaN(b) || sign * (a - b) || 0 : sign * byName(a, b),
  );
  body.replaceChildren();
  body.append(...keyed.map(({ row }) => row));
}

function choose(link) {
  chosen = link ? new Set(link.dataset.rows.split(" ").map(Number)) : null;
  subset.querySelector("span").textContent = link ? link.dataset.label : "";
  search.value = status.value = "";
  filter();
}

for (const button of table.tHead.querySelectorAll("button")) button.onclick = () => sort(button.parentNode);
for (const link of document.querySelectorAll("[data-rows]")) link.onclick = () => choose(link);
subset.querySelector("button").onclick = () => {
  choose(null);
  search.focus();
};
search.oninput = status.oninput = filter;
document.querySelector("#controls").hidden = false;
addEventListener("pageshow", () => setTimeout(filter)); // after the browser has restored the controls
