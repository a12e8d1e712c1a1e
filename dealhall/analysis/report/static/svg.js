// Draws a chart as an SVG file that stands alone: on white, at one width, with its title and its key.

const SPACE = "http://www.w3.org/2000/svg";
const [WIDTH, EDGE, SIZE, LINE] = [640, 12, 12, 16];
const LOOK = { family: "Helvetica, Arial, sans-serif", ink: "#1c2330", line: "#e1e4ea" };
const SOFT = "#5b6472";
const ruler = document.createElement("canvas").getContext("2d");

// XML has no way to write some characters.
const legal = (text) => text.replace(/[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "\ufffd");
const textOf = (node) => node?.textContent.trim().replace(/\s+/g, " ") ?? "";
const share = (percent) => Number.parseFloat(percent) / 100;

function widthOf(text, bold = false) {
  ruler.font = `${bold ? "bold " : ""}${SIZE}px ${LOOK.family}`;
  return 1.05 * ruler.measureText(text).width; // Another machine's font may be wider.
}

function wrap(text, room, bold = false) {
  const lines = [""];
  const words = text.split(/(?<=[ _/])/).flatMap((word) => (widthOf(word, bold) > room ? [...word] : [word]));
  for (const word of words) {
    if (lines.at(-1) && widthOf((lines.at(-1) + word).trim(), bold) > room) lines.push(word);
    else lines[lines.length - 1] += word;
  }
  return lines.map((line) => line.trim());
}

/** A picture that grows downward from `y`. */
class Sheet {
  root = document.createElementNS(SPACE, "svg");
  y = EDGE;
  width = WIDTH;

  add(tag, attributes, text = "") {
    const node = this.root.appendChild(document.createElementNS(SPACE, tag));
    for (const [name, value] of Object.entries(attributes)) {
      node.setAttribute(name, typeof value === "number" ? +value.toFixed(2) : value);
    }
    node.textContent = text;
    return node;
  }

  /** `y` is the middle of the line. */
  text(words, x, y, style = {}) {
    this.add("text", { x, y: y + SIZE / 3, fill: LOOK.ink, ...style }, words);
  }

  paragraph(words, bold = false) {
    for (const line of wrap(words, WIDTH - 2 * EDGE, bold)) {
      this.text(line, EDGE, this.y + LINE / 2, bold ? { "font-weight": "bold" } : { fill: SOFT });
      this.y += LINE;
    }
    this.y += 4;
  }

  key(legend) {
    let x = EDGE;
    for (const name of legend.querySelectorAll(".name")) {
      const width = 28 + widthOf(textOf(name));
      if (x > EDGE && x + width > WIDTH) [x, this.y] = [EDGE, this.y + LINE];
      const fill = name.querySelector("i").style.backgroundColor;
      this.add("circle", { cx: x + 5, cy: this.y + LINE / 2, r: 4.5, fill });
      this.text(textOf(name), x + 14, this.y + LINE / 2);
      x += width;
      this.width = Math.max(this.width, x);
    }
    this.y += LINE + 4;
  }

  /** Rows of a name, a drawing and a figure. Gives the place of a share of the drawings' width. */
  rows(rows) {
    const names = Math.min(220, Math.max(...rows.map(({ name }) => widthOf(name))) + 1);
    const left = EDGE + names + 14;
    const right = WIDTH - EDGE - 14 - Math.min(260, Math.max(...rows.map(({ figure }) => widthOf(figure))));
    const at = (part) => left + part * (right - left);
    for (const { name, figure, draw } of rows) {
      const sides = [wrap(name, names), wrap(figure, 260)];
      const height = LINE * Math.max(...sides.map((lines) => lines.length)) + 6;
      const middle = this.y + height / 2;
      sides.forEach((lines, side) => {
        const [x, style] = side ? [WIDTH - EDGE, { "text-anchor": "end" }] : [EDGE, {}];
        for (const [n, line] of lines.entries()) {
          if (line) this.text(line, x, middle + LINE * (n - (lines.length - 1) / 2), style);
        }
      });
      draw(at, middle, height);
      this.y += height;
    }
    return at;
  }

  axis(at, low, high, title) {
    const rough = (high - low) / 5;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((times) => times * power >= rough);
    const digits = { maximumFractionDigits: Math.min(20, Math.max(0, -Math.floor(Math.log10(step)))) };
    const y = this.y + 2;
    this.add("line", { x1: at(0), x2: at(1), y1: y, y2: y, stroke: SOFT });
    for (let n = Math.ceil(low / step - 1e-9); n <= high / step + 1e-9; n++) {
      const x = at((n * step - low) / (high - low));
      this.add("line", { x1: x, x2: x, y1: y, y2: y + 4, stroke: SOFT });
      const label = (n * step || 0).toLocaleString("en-US", digits).replace("-", "−");
      this.text(label, x, y + 14, { "text-anchor": "middle" });
    }
    this.y += 26;
    if (title) this.text(title, at(0.5), this.y + LINE / 2, { "text-anchor": "middle" });
    this.y += LINE + 4;
  }

  written(title) {
    const [width, height] = [Math.ceil(this.width), Math.ceil(this.y + EDGE)];
    this.root.prepend(this.add("title", {}, title), this.add("rect", { width, height, fill: "#fff" }));
    const whole = { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": LOOK.family };
    for (const [name, value] of Object.entries({ ...whole, "font-size": SIZE }))
      this.root.setAttribute(name, value);
    return `<?xml version="1.0" encoding="utf-8"?>\n${legal(new XMLSerializer().serializeToString(this.root))}\n`;
  }
}

async function plot(sheet, card) {
  const figure = globalThis.report.fitted(card.querySelector(".chart"), WIDTH, LOOK);
  const { width, height } = figure.layout;
  const text = await globalThis.Plotly.toImage(figure, { format: "svg", width, height, imageDataOnly: true });
  const drawn = new DOMParser().parseFromString(legal(text), "image/svg+xml").documentElement;
  sheet.add("g", { transform: `translate(0 ${sheet.y})` }).append(...drawn.childNodes);
  sheet.y += height;
  sheet.width = Math.max(sheet.width, width);
  for (const note of card.querySelectorAll(".note:not(.legend)")) sheet.paragraph(textOf(note));
}

function bars(sheet, card) {
  const rows = [...card.querySelectorAll(".bars i")].map(({ parentNode, style }) => ({
    name: textOf(parentNode.previousElementSibling),
    figure: textOf(parentNode.nextElementSibling),
    draw(at, y) {
      const width = Math.max(1, at(share(style.width)) - at(0));
      sheet.add("rect", { x: at(0), y: y - 7, width, height: 14, fill: style.backgroundColor });
    },
  }));
  sheet.rows(rows);
}

function stacks(sheet, card) {
  const rows = [...card.querySelectorAll(".stack")].map((stack) => {
    const counts = [...stack.children].map(({ style }) => Number(style.flexGrow));
    const whole = counts.reduce((sum, count) => sum + count, 0);
    function draw(at, y) {
      let x = at(0);
      counts.forEach((count, n) => {
        const width = at(count / whole) - at(0);
        sheet.add("rect", { x, y: y - 7, width, height: 14, fill: stack.children[n].style.backgroundColor });
        x += width;
      });
    }
    return { name: textOf(stack.parentNode), figure: `n = ${whole.toLocaleString("en-US")}`, draw };
  });
  sheet.axis(sheet.rows(rows), 0, 100, "percent");
}

function strip(sheet, track) {
  const [row, colour] = [track.closest("tr"), track.style.color || LOOK.ink];
  const [zero, span, dot] = ["s", "u", "i"].map((tag) => track.querySelector(tag)?.style);
  const value = textOf(
    [...row.querySelectorAll("td b")].findLast(
      (one) => one.closest("td").cellIndex < track.parentNode.cellIndex,
    ),
  );
  const ends = textOf(track.parentNode.querySelector("small"));
  const names = [...row.cells].filter(
    (cell, at) => !at || (cell.matches(".words") && at < track.parentNode.cellIndex),
  );
  function draw(at, y, height) {
    if (!row.previousElementSibling && row.parentNode.previousElementSibling?.matches("tbody")) {
      const top = y - height / 2; // Groups that are ranked apart.
      sheet.add("line", { x1: EDGE, x2: WIDTH - EDGE, y1: top, y2: top, stroke: SOFT });
    }
    if (zero) {
      const x = at(share(zero.left));
      sheet.add("line", {
        x1: x,
        x2: x,
        y1: y - height / 2,
        y2: y + height / 2,
        stroke: SOFT,
        "stroke-dasharray": "3 2.5",
      });
    }
    if (span) {
      const [x1, x2] = [at(share(span.left)), at(1 - share(span.right))];
      sheet.add("line", { x1, x2, y1: y, y2: y, stroke: colour, "stroke-width": 3, opacity: 0.6 });
    }
    if (dot) sheet.add("circle", { cx: at(share(dot.left)), cy: y, r: 4.5, fill: colour });
  }
  const words = (cell) => [...cell.childNodes].map(textOf).filter(Boolean).join(" ");
  return {
    name: names.map(words).join(", "),
    figure: value && ends ? `${value} (${ends})` : value || ends,
    draw,
  };
}

/** Each column of intervals. Its heading may give the values at its two ends, as `data-axis`. */
function strips(sheet, card) {
  const shown = card.querySelectorAll("tr:not([hidden]) .track");
  const columns = Map.groupBy(shown, (track) => track.parentNode.cellIndex);
  for (const [column, tracks] of columns) {
    const heading = card.querySelector("thead tr")?.cells[column];
    const at = sheet.rows(tracks.map((track) => strip(sheet, track)));
    const [low, high] = heading?.dataset.axis?.split(" ").map(Number) ?? [];
    const title = [heading?.dataset.title, textOf(heading)].filter(Boolean).join(", with its ");
    if (high > low) sheet.axis(at, low, high, title);
    else sheet.paragraph(title);
  }
}

const PAINTERS = { ".chart": plot, ".bars": bars, ".stack": stacks, ".track": strips };

/** The chart's own key, or else that of the charts among which it stands. */
function legendOf(card) {
  const before = (card.closest(".grid") ?? card).previousElementSibling;
  return card.querySelector(".legend") ?? (before?.matches(".legend") ? before : null);
}

async function svgOf(card, title) {
  const sheet = new Sheet();
  sheet.paragraph(title, true);
  if (legendOf(card)) sheet.key(legendOf(card));
  for (const [selector, paint] of Object.entries(PAINTERS)) {
    if (card.querySelector(selector)) await paint(sheet, card);
  }
  return sheet.written(title);
}

const hasChart = (card) => card.querySelector(Object.keys(PAINTERS).join()) !== null;
globalThis.report = { ...globalThis.report, svgOf, hasChart };
