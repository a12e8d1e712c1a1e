// Turns one of the page's tables into a LaTeX `tabular`, which needs no package.

const { commands, unknown } = JSON.parse(document.querySelector("#latex-letters").textContent);
const UNKNOWN = new RegExp(unknown, "u");
// In ems: the 345 pt line of LaTeX's `article`, and the space between two columns.
const USUAL = { line: 34.5, gap: 1.2 };
const TIGHT = { line: 40.5, gap: 0.71, opening: "\\footnotesize\\setlength{\\tabcolsep}{3pt}" };
const CODE_EMS = 4.6; // Of a letter that is printed as its code.
const EMS = [
  [/[ijlft.,:;'!()[\] ]/, 0.33],
  [/[mwMW%=+−×<>▲▼]|[^\0-\u024f]/u, 0.85],
  [/\p{Lu}/u, 0.74],
];

function letter(one) {
  if (one in commands || !UNKNOWN.test(one)) return commands[one] ?? one;
  const code = `{[}U+${one.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}{]}`;
  // pdfLaTeX would stop at it.
  return /\p{C}/u.test(one) ? code : `\\ifdefined\\Umathchar ${one}\\else${code}\\fi{}`;
}

const escaped = (text) =>
  text
    .normalize("NFC")
    .replace(/[ \t\r\n]+/g, " ")
    .replace(/^ | $/g, "")
    .split(/(?<=-)(?=[-–—])|(?<=')(?=')|(?<=,)(?=,)/) // Such pairs would join into one sign.
    .map((part) => [...part].map(letter).join(""))
    .join("{}");

/** A cell's lines, as the page sets them. */
function linesOf(cell) {
  const lines = [{ text: "", small: false }];
  function read(node, small) {
    if (node.nodeType === Node.TEXT_NODE) lines.at(-1).text += node.data;
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches(".unseen, [aria-hidden]")) return;
    const apart = node.matches("small, div, p, li, br");
    const within = small || node.matches("small");
    if (apart) lines.push({ text: "", small: within });
    for (const child of node.childNodes) read(child, within);
    if (apart) lines.push({ text: "", small });
  }
  read(cell, false);
  return lines.filter(({ text }) => text.trim());
}

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const emsOf = (one) => EMS.find(([kind]) => kind.test(one))?.[1] ?? 0.52;
const ems = (text) => sum([...text].map((one) => (letter(one).includes("U+") ? CODE_EMS : emsOf(one))));

/** The width of the widest of the pieces into which `split` cuts the cells' lines. */
function widest(cells, split) {
  const lines = cells.flatMap(linesOf).map(({ text }) => text.trim().replace(/\s+/g, " "));
  return lines.flatMap(split).reduce((most, piece) => Math.max(most, ems(piece)), 0);
}

function written(cell, { side, width }) {
  const found = linesOf(cell);
  const lines = found.map(({ text, small }) =>
    small && found.length > 1 ? `{\\scriptsize ${escaped(text)}}` : escaped(text),
  );
  if (width) return `\\ragged${side === "l" ? "right" : "left"} ${lines.join("\\\\")}`;
  return lines.length > 1
    ? `\\begin{tabular}[t]{@{}${side}@{}}${lines.join("\\\\")}\\end{tabular}`
    : lines.join("");
}

/** Each row as a list with a place for every column, which is empty where a cell reaches over it. */
function gridOf(rows) {
  const grid = rows.map(() => []);
  rows.forEach((row, down) => {
    let at = 0;
    for (const cell of row.cells) {
      while (grid[down][at] !== undefined) at++;
      for (const line of grid.slice(down, down + cell.rowSpan)) {
        for (let more = 0; more < cell.colSpan; more++) line[at + more] = null;
      }
      grid[down][at] = cell;
    }
  });
  return grid;
}

/** A table that is too wide is set smaller, and then wraps its words, and last its ranges of figures. */
function layoutOf(grid) {
  const cells = Array.from({ length: Math.max(...grid.map((line) => line.length)) }, (_, at) =>
    grid.map((line) => line[at]).filter((cell) => cell?.colSpan === 1),
  );
  const widths = (split) => cells.map((own) => widest(own, split));
  const room = ({ line, gap }) => line - gap * cells.length;
  const most = widths((text) => [text]);
  const size = sum(most) <= room(USUAL) ? USUAL : TIGHT;
  let least = widths((text) => (/\p{L}{3}/u.test(text) ? text.split(" ") : [text]));
  if (sum(least) > room(size)) least = widths((text) => text.split(" "));
  // What is spare goes to the columns that would wrap most. Where nothing is, prose still needs some.
  const spare = Math.max(0, room(size) - sum(least)) / (sum(most) - sum(least) || 1);
  const columns = cells.map((own, at) => {
    const width = least[at] + (most[at] - least[at]) * (spare || 0.2);
    const isText = !at || own.some((cell) => cell.matches(".words, .summary *, .listing *"));
    return { side: isText ? "l" : "r", width: width < most[at] && width };
  });
  return { columns, opening: size.opening };
}

function latexOf(table, title) {
  const rows = [...table.rows].filter((row) => !row.hidden);
  const grid = gridOf(rows);
  const { columns, opening } = layoutOf(grid);
  const end = columns.at(-1).width ? "\\tabularnewline" : "\\\\"; // In a ragged cell, \\ ends only a line.
  const lines = grid.map((line, down) => {
    const cells = [];
    for (let at = 0; at < columns.length; at += line[at]?.colSpan ?? 1) {
      const cell = line[at];
      if (cell?.colSpan > 1) cells.push(`\\multicolumn{${cell.colSpan}}{l}{${written(cell, { side: "l" })}}`);
      else cells.push(cell ? written(cell, columns[at]) : "");
    }
    const rule = rows[down].parentNode === rows[down - 1]?.parentNode ? "" : "\\hline\n";
    return `${rule}${cells.join(" & ")} ${end}\n`;
  });
  const sides = columns.map(({ side, width }) => (width ? `p{${width.toFixed(2)}em}` : side)).join("");
  const tabular = `\\begin{tabular}{${sides}}\n${lines.join("")}\\hline\n\\end{tabular}`;
  return `% ${escaped(title)}\n${opening ? `{${opening}%\n${tabular}}` : tabular}\n`;
}

globalThis.report = { ...globalThis.report, latexOf, escaped };
