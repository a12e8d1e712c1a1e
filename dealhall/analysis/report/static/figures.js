// A chart's text alternative: a table of what it draws, made from the chart's own data when it is asked for.
// A trace's `meta` may give columns in words, in place of those that would be read from its points.

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#37;": "%" };
const plain = (label) =>
  String(label)
    .replace("<br>", ": ")
    .replaceAll("<br>", " ")
    .replace(/&#?\w+;/g, (entity) => ENTITIES[entity] ?? entity)
    .trim();

function number(value, format = "") {
  if (typeof value !== "number") return plain(value ?? "");
  const digits = Math.abs(value) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 };
  let style = digits;
  if (format.includes("%")) style = { style: "percent", maximumFractionDigits: 1 };
  if (format.includes("$")) style = { style: "currency", currency: "USD" };
  return value.toLocaleString("en-US", style).replace("-", "−");
}

/** A heading, and the cells under it. */
function column(trace, side, axis = {}) {
  const errors = trace[`error_${side}`];
  const cells = (trace[side] ?? []).map((value, at) => {
    const name = axis.ticktext?.[axis.tickvals.indexOf(Math.round(value))];
    if (name !== undefined) return plain(name);
    const up = errors?.array?.[at] ?? 0;
    const down = errors?.arrayminus?.[at] ?? up;
    const [words, low, high] = [value, value - down, value + up].map((one) => number(one, axis.tickformat));
    return up || down ? `${words} (${low} to ${high})` : words;
  });
  return [plain(axis.title?.text ?? (axis.ticktext ? "where" : "value")), cells];
}

function rowsOf(trace, layout) {
  const drawn = [column(trace, "x", layout.xaxis), column(trace, "y", layout.yaxis)];
  const columns = trace.meta ?? (layout.yaxis?.ticktext ? drawn.reverse() : drawn);
  return columns[0][1].map((_, at) => [
    ...(trace.name ? [["what", plain(trace.name)]] : []),
    ...columns.map(([heading, cells]) => [heading, number(cells[at])]),
  ]);
}

function tableOf({ data, layout }) {
  const traces = data.filter((trace) => trace.hoverinfo !== "skip");
  const rows = traces.flatMap((trace) => rowsOf(trace, layout)).map((cells) => new Map(cells));
  const headings = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  const table = document.createElement("table");
  const [head, body] = [table.createTHead().insertRow(), table.createTBody()];
  for (const heading of headings) head.appendChild(document.createElement("th")).textContent = heading;
  for (const row of rows) {
    const line = body.insertRow();
    for (const heading of headings) line.insertCell().textContent = row.get(heading) ?? "";
  }
  return rows.length ? table : "There is nothing to draw.";
}

const figuresOf = (card) => tableOf(JSON.parse(card.querySelector("script").textContent));
globalThis.report = { ...globalThis.report, figuresOf };

for (const figures of document.querySelectorAll(".figures")) {
  const fill = () => figures.append(figuresOf(figures.parentNode));
  figures.addEventListener("toggle", fill, { once: true });
}
