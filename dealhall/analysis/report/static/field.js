// Opens each long table of agents at its first rows. One search finds an agent in all of them.

const FIRST = 10;
const MOST_FOUND = 30;
const boxes = [...document.querySelectorAll(".finder input")];
const number = (count) => count.toLocaleString("en-US");
const plain = (name) => name.normalize("NFKC").toLowerCase().trim();

/** Gives a function that shows the rows of the agents with this in their names, or the first if it is empty. */
function fold(table) {
  const rows = [...table.querySelectorAll("tbody tr")];
  const names = new Map(rows.map((row) => [row, plain(row.dataset.agent)]));
  const line = Object.assign(document.createElement("p"), { className: "note quiet folded" });
  const status = line.appendChild(document.createElement("span"));
  const toggle = line.appendChild(Object.assign(document.createElement("button"), { type: "button" }));
  status.setAttribute("role", "status");
  table.after(line);
  let sought = "";
  let isOpen = false;

  function show() {
    const found = rows.filter((row) => names.get(row).includes(sought));
    const few = sought
      ? found.filter((_, at) => at < MOST_FOUND)
      : found.filter((row) => row.sectionRowIndex < FIRST || "own" in row.dataset);
    // "bot-1" must not be lost among "bot-10" to "bot-199".
    const exact = found.filter((row) => names.get(row) === sought);
    const folded = exact.length ? exact : few;
    const shown = new Set(isOpen ? found : folded);
    for (const row of rows) row.hidden = !shown.has(row);
    const where = "cut" in table.dataset ? "among these rows" : "here";
    status.textContent = found.length
      ? `Showing ${number(shown.size)} of ${number(found.length)}${sought ? " found" : ""}.`
      : `No agent ${where} has that in its name.`;
    toggle.hidden = folded.length === found.length;
    toggle.textContent = isOpen ? "Show fewer" : "Show all";
  }

  toggle.addEventListener("click", () => {
    isOpen = !isOpen;
    show();
    if (!isOpen) toggle.scrollIntoView({ block: "nearest" });
  });
  return (words) => {
    [sought, isOpen] = [plain(words), false];
    show();
  };
}

const tables = [...document.querySelectorAll("table.field")].map(fold);

function find(words) {
  for (const box of boxes) if (box.value !== words) box.value = words;
  for (const show of tables) show(words);
}

for (const box of boxes) {
  box.closest(".finder").hidden = false;
  box.addEventListener("input", () => {
    const before = box.getBoundingClientRect().top;
    find(box.value);
    scrollBy(0, box.getBoundingClientRect().top - before); // Tables above it have changed their height.
  });
}
find("");
addEventListener("pageshow", () => find(boxes[0]?.value ?? "")); // A reload may bring the reader's words back.
