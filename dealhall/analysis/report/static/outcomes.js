// Filters the list of tables, shows it a page at a time, and says how much of the run that is.

const PAGE = 20;

function makeFilterable(list) {
  const [way, condition] = list.querySelectorAll("select");
  const [status, more] = [list.querySelector("[role=status]"), list.querySelector("button")];
  const rows = [...list.querySelectorAll("tbody tr")];
  const totals = JSON.parse(status.dataset.counts);
  const passes = ({ dataset }) =>
    (!way.value || dataset.ways.split(" ").includes(way.value)) &&
    (!condition.value || dataset.condition === condition.value);
  let shown = [];

  function show(most) {
    const found = rows.filter(passes);
    const total = totals[condition.value][way.value] ?? 0;
    shown = found.slice(0, most);
    for (const row of rows) row.hidden = !shown.includes(row);
    more.hidden = shown.length === found.length;
    const such = `${total.toLocaleString("en-US")} such table${total === 1 ? "" : "s"}`;
    const cut = found.length < total ? ` This report holds ${found.length} of them.` : "";
    status.textContent = total ? `Showing ${shown.length} of ${such}.${cut}` : "No table ended so.";
  }

  list.addEventListener("change", () => show(PAGE));
  more.addEventListener("click", () => {
    const before = shown.length;
    show(before + PAGE);
    shown[before].querySelector("a").focus();
  });
  addEventListener("pageshow", () => show(PAGE)); // A reload may bring the reader's choices back.
}

document.querySelectorAll("#tables").forEach(makeFilterable);
