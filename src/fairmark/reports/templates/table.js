"use strict";
const table = document.querySelector("#students table");
const body = table.tBodies[0];
const rows = [...body.rows];
const search = document.querySelector("#search");
const status = document.querySelector("#status");
const subset = document.querySelector("#subset");
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const subsets = [...document.querySelectorAll("[data-rows]")];
const plain = (text) => text.normalize("NFKD").replace(/[\p{M}'’‘`ʼ]/gu, "").toLowerCase();
const names = rows.map((row) => plain(`${row.cells[0].textContent} ${row.dataset.latin}`));
let chosen = null;

// The filter and the sort are kept in the address, so that they survive Back and can be bookmarked.
function remember(values) {
  const address = new URL(location);
  for (const [name, value] of Object.entries(values))
    value ? address.searchParams.set(name, value) : address.searchParams.delete(name);
  history.replaceState(null, "", address);
}

function filter() {
  const words = plain(search.value).split(/[^\p{L}\p{N}]+/u);
  rows.forEach((row, n) => {
    row.hidden = !(
      words.every((word) => names[n].includes(word)) &&
      (!status.value || row.cells[1].textContent === status.value) &&
      (!chosen || chosen.has(n))
    );
  });
  subset.hidden = !chosen;
  remember({ q: search.value, status: status.value });
  const shown = rows.filter((row) => !row.hidden).length;
  document.querySelector("#shown").textContent = `Showing ${shown} of ${rows.length}`;
}

function sort(heading, sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1) {
  remember({ sort: heading.textContent, order: sign < 0 && "descending" });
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
  remember({ only: link?.dataset.key });
  search.value = status.value = "";
  filter();
}

for (const button of table.tHead.querySelectorAll("button")) button.onclick = () => sort(button.parentNode);
for (const link of subsets) link.onclick = () => choose(link);
subset.querySelector("button").onclick = () => {
  choose(null);
  search.focus();
};
search.oninput = status.oninput = filter;
document.querySelector("#controls").hidden = false;

const asked = new URLSearchParams(location.search);
choose(subsets.find((link) => link.dataset.key === asked.get("only")));
search.value = asked.get("q") ?? "";
status.value = asked.get("status") ?? "";
filter();
const sorted = [...table.tHead.rows[0].cells].find((heading) => heading.textContent === asked.get("sort"));
if (sorted) sort(sorted, asked.get("order") ? -1 : 1);
