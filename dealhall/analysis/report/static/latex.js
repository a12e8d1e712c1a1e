// Turns one of the page's tables into a LaTeX `tabular`, which needs no package.

const { commands, unknown } = JSON.parse(document.querySelector("#latex-letters").textContent);
const UNKNOWN = new RegExp(unknown, "u");
const LONGEST_LINE = 45; // A column with longer text wraps.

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

const isLong = (cell) =>
  linesOf(cell).some(({ text }) => text.trim().replace(/\s+/g, " ").length > LONGEST_LINE);

function written(cell, side) {
  const found = linesOf(cell);
  const lines = found.map(({ text, small }) =>
    small && found.length > 1 ? `{\\scriptsize ${escaped(text)}}` : escaped(text),
  );
  if (side[0] === "p") return lines.join("\\newline ");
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

function sidesOf(grid) {
  const columns = Array.from({ length: Math.max(...grid.map((line) => line.length)) }, (_, at) =>
    grid.map((line) => line[at]).filter((cell) => cell?.colSpan === 1),
  );
  const long = columns.filter((cells) => cells.some(isLong));
  const room = Math.max(0.2, Math.min(0.5, (0.9 - 0.12 * (columns.length - long.length)) / long.length));
  return columns.map((cells, at) => {
    if (long.includes(cells)) return `p{${room.toFixed(2)}\\linewidth}`;
    return !at || cells.some((cell) => cell.matches(".words, .summary *, .listing *")) ? "l" : "r";
  });
}

function latexOf(table, title) {
  const rows = [...table.rows].filter((row) => !row.hidden);
  const grid = gridOf(rows);
  const sides = sidesOf(grid);
  const lines = grid.map((line, down) => {
    const cells = [];
    for (let at = 0; at < sides.length; at += line[at]?.colSpan ?? 1) {
      const cell = line[at];
      if (cell?.colSpan > 1) cells.push(`\\multicolumn{${cell.colSpan}}{l}{${written(cell, "l")}}`);
      else cells.push(cell ? written(cell, sides[at]) : "");
    }
    const rule = rows[down].parentNode === rows[down - 1]?.parentNode ? "" : "\\hline\n";
    return `${rule}${cells.join(" & ")} \\\\\n`;
  });
  return `% ${escaped(title)}\n\\begin{tabular}{${sides.join("")}}\n${lines.join("")}\\hline\n\\end{tabular}\n`;
}

globalThis.report = { ...globalThis.report, latexOf, escaped };
