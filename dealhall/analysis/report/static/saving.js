// Gives each chart a button that saves it as SVG, and each table one that saves it as LaTeX.

const { report } = globalThis;
const TYPES = { SVG: ["svg", "image/svg+xml"], LaTeX: ["tex", "application/x-tex"] };
const counts = new Map(); // Of the cards with each title.

function wordsOf(heading) {
  const own = [...(heading?.childNodes ?? [])].filter((node) => node.nodeName !== "SMALL");
  return own
    .map((node) => node.textContent)
    .join("")
    .trim()
    .replace(/\s+/g, " ");
}

/** The headings above a card, and then its own. */
function titleOf(card) {
  const section = card.closest("section");
  const isAbove = (heading) =>
    heading.compareDocumentPosition(card) & Node.DOCUMENT_POSITION_FOLLOWING &&
    (heading.closest("details, article") ?? section).contains(card);
  const headings = [section.querySelector("h2"), [...section.querySelectorAll("h3")].findLast(isAbove)];
  headings.push(card.querySelector("figcaption") ?? (card.closest(".grid") && card.querySelector("th")));
  return [...new Set(headings.map(wordsOf).filter(Boolean))].join(": ");
}

function save(text, title, [suffix, type]) {
  const link = document.createElement("a");
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["figure"];
  link.download = `${[...words.join("-")].slice(0, 80).join("")}.${suffix}`;
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function offer(card, makers) {
  if (!Object.values(makers).some(Boolean)) return;
  const words = titleOf(card);
  counts.set(words, (counts.get(words) ?? 0) + 1);
  const title = counts.get(words) > 1 ? `${words} (${counts.get(words)})` : words;
  const row = Object.assign(document.createElement("div"), { className: "save" });
  for (const [kind, make] of Object.entries(makers).filter(([, make]) => make)) {
    const button = Object.assign(document.createElement("button"), {
      type: "button",
      textContent: `Save ${kind}`,
    });
    button.title = title;
    button.addEventListener("click", async () => save(await make(title), title, TYPES[kind]));
    row.append(button);
  }
  card.append(row);
}

for (const card of document.querySelectorAll("section .card")) {
  const tables = card.querySelector(".chart")
    ? () => [report.figuresOf(card)].filter((found) => found.rows)
    : card.querySelector("table") && (() => [...card.querySelectorAll("table")]);
  const paragraphs = [...card.querySelectorAll(".methods")];
  const prose = () => paragraphs.map((one) => `${report.escaped(one.textContent)}\n`).join("\n");
  const latex = (title) =>
    tables()
      .map((table) => report.latexOf(table, title))
      .join("\n");
  offer(card, {
    SVG: report.hasChart(card) && ((title) => report.svgOf(card, title)),
    LaTeX: tables ? latex : paragraphs.length && prose,
  });
}
