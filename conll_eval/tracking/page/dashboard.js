// Progressive enhancement: draws the charts, makes the tables sortable, and compares any two versions.
for (const chart of document.querySelectorAll(".chart")) {
  vegaEmbed(chart, JSON.parse(chart.dataset.spec), { mode: "vega-lite", actions: false, renderer: "svg" });
}

for (const table of document.querySelectorAll(".sortable")) {
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    header.addEventListener("click", () => {
      const previousOrder = header.getAttribute("aria-sort");
      const ascending = previousOrder ? previousOrder === "descending" : column === 0;
      const compareCells = (a, b) =>
        column ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
      const rows = [...table.tBodies[0].rows];
      rows.sort((a, b) => (ascending ? 1 : -1) * compareCells(a.cells[column], b.cells[column]));
      table.tBodies[0].append(...rows);
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    });
  });
}

// Formats a ratio as Python does, which rounds an exact tie to even. Only an odd multiple of 1/8 is one.
function formatPercent(ratio) {
  const percent = 100 * ratio;
  const options = { minimumFractionDigits: 2, maximumFractionDigits: 2, roundingMode: "halfEven" };
  return Number.isInteger(8 * percent) ? percent.toLocaleString("en", options) : percent.toFixed(2);
}

// Returns what `Overview.compute_changes` does, for the versions at two indices.
function computeChanges(labels, fromIndex, toIndex) {
  return labels
    .map(({ name, goldCount, values }) => ({ name, goldCount, from: values[fromIndex], to: values[toIndex] }))
    .filter(({ from, to }) => from !== null || to !== null)
    .map((change) => ({ ...change, difference: change.to - change.from }))
    .sort((a, b) => !a.goldCount - !b.goldCount || !a.difference - !b.difference || a.difference - b.difference);
}

function buildChangeRow(template, { name, goldCount, from, to, difference }, maxDifference) {
  const row = template.cloneNode(true);
  const setCell = (index, value, text) => {
    const cell = row.cells[row.cells.length + index];
    cell.dataset.value = value ?? 0;
    cell.firstChild.data = value === null ? "–" : text;
  };
  row.cells[0].replaceChildren(Object.assign(document.createElement("bdi"), { textContent: name }));
  if (row.cells.length > 4) setCell(-4, goldCount, goldCount.toLocaleString("en"));
  setCell(-3, from, formatPercent(from));
  setCell(-2, to, formatPercent(to));
  setCell(-1, difference, (difference < 0 ? "" : "+") + formatPercent(difference));
  const bar = row.querySelector(".bar");
  bar.classList.toggle("negative", difference < 0);
  bar.style.setProperty("--share", Math.abs(difference) / maxDifference);
  return row;
}

for (const section of document.querySelectorAll(".changes[data-labels]")) {
  const labels = JSON.parse(section.dataset.labels);
  const selects = [...section.querySelectorAll("select")];
  const body = section.querySelector("tbody");
  const template = body.rows[0];
  bindForm(section.querySelector("form"), () => {
    const changes = computeChanges(labels, ...selects.map((select) => select.selectedIndex));
    const maxDifference = changes.reduce((maximum, change) => Math.max(maximum, Math.abs(change.difference)), 0.05);
    body.replaceChildren(...changes.map((change) => buildChangeRow(template, change, maxDifference)));
    section.querySelectorAll(".version").forEach((name, index) => (name.textContent = selects[index].selectedOptions[0].text));
    section.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  });
}
