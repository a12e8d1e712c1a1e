// Draws each chart from the JSON beside it, with its labels fitted to the width that it has.
// One that is folded away has no width, and so waits until it is opened.

const SIZE = 12;
const LINE = 16;
const EDGE = 10;
const FAMILY = "system-ui, sans-serif";
const ruler = document.createElement("canvas").getContext("2d");

// A label is in Plotly's own HTML, in which an entity is one letter.
const letters = (text) => text.match(/&#?\w+;|./gsu) ?? [];
const widthOf = (text) => ruler.measureText(text.replace(/&#?\w+;/g, "W")).width;
const wordsOf = (text) => text.split(/(?<=[ _/-])/);
const widest = (texts) => Math.max(0, ...texts.map((text) => widthOf(text.trim())));

/** The label's lines, none wider than `room`. A word is split only if it is too long by itself. */
function wrap(label, room) {
  const lines = [];
  for (const given of String(label).split("<br>")) {
    lines.push("");
    const pieces = wordsOf(given).flatMap((word) => (widthOf(word.trim()) > room ? letters(word) : [word]));
    for (const piece of pieces) {
      if (lines.at(-1) && widthOf((lines.at(-1) + piece).trim()) > room) lines.push(piece);
      else lines[lines.length - 1] += piece;
    }
  }
  return lines.map((line) => line.trim());
}

/** Wraps an axis's names. Gives their greatest width, and the greatest height of one. */
function wrapNames(axis, room) {
  const names = axis.ticktext.map((name) => wrap(name, room));
  axis.ticktext = names.map((lines) => lines.join("<br>"));
  return { width: widest(names.flat()), height: LINE * Math.max(1, ...names.map((lines) => lines.length)) };
}

/** Wraps an axis's title. Gives the room that it takes across the axis. */
function wrapTitle(axis, room) {
  if (!axis.title?.text) return 0;
  const lines = wrap(axis.title.text, room);
  axis.title = { standoff: 8, ...axis.title, text: lines.join("<br>"), font: { size: SIZE } };
  return LINE * lines.length + 8;
}

/** The share of an axis that lies between its two nearest names. */
function gapOn({ tickvals, range }) {
  const span = range ? Math.abs(range[1] - range[0]) : tickvals.length;
  const places = tickvals.toSorted((a, b) => a - b);
  return Math.min(span, ...places.slice(1).map((place, at) => place - places[at])) / span;
}

/** Makes room for every name. A chart grows taller for that, and as a last resort wider than its card. */
function fit(layout, width) {
  const sides = [layout.yaxis, layout.yaxis2].filter(Boolean);
  let plotHeight = (layout.height ?? 340) - 64;
  let beside = 2 * EDGE;
  for (const axis of sides) {
    const names = axis.ticktext && wrapNames(axis, (0.48 * width) / sides.length);
    if (names) plotHeight = Math.max(plotHeight, (names.height + 3) / gapOn(axis));
    beside += (names ? names.width + 8 : 44) + wrapTitle(axis, plotHeight);
  }
  const across = layout.xaxis;
  let plotWidth = width - beside;
  let below = LINE;
  if (across.ticktext) {
    const room = plotWidth * gapOn(across) - 6;
    const upright = widest(across.ticktext.flatMap((name) => name.split("<br>").flatMap(wordsOf))) <= room;
    // A name on its side takes as many lines as fit beside the next.
    const fits = (length) => across.ticktext.every((name) => LINE * wrap(name, length).length <= room + 3);
    const names = wrapNames(across, upright ? room : ([120, 180, 240].find(fits) ?? 320));
    across.tickangle = upright ? 0 : -90;
    below = upright ? names.height : names.width;
    if (!upright) plotWidth = Math.max(plotWidth, (names.height + 3) / gapOn(across));
  } else {
    across.tickangle = 0;
    across.nticks = Math.max(3, Math.floor(plotWidth / 55));
  }
  below += wrapTitle(across, plotWidth);
  return { ...layout, width: Math.ceil(beside + plotWidth), height: Math.ceil(plotHeight + below + 30) };
}

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
const drawnAt = new Map();

/** A chart's figure for this width, in this font and these colours. */
function fitted(chart, width, { family, ink, line }) {
  ruler.font = `${SIZE}px ${family}`;
  const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
  const usual = { gridcolor: line, zeroline: false, automargin: true, fixedrange: true };
  // Plotly would rather drop a label than make room for it.
  const axis = (own) => ({ ...usual, ticklabeloverflow: "allow", ticklabelstandoff: 4, ...own });
  const page = {
    ...layout,
    xaxis: axis({ showgrid: false, ticklabelstandoff: 8, ...layout.xaxis }),
    yaxis: axis(layout.yaxis),
    ...(layout.yaxis2 && { yaxis2: axis(layout.yaxis2) }),
    font: { family, size: SIZE, color: ink },
    margin: { l: EDGE, r: 2 * EDGE, t: EDGE, b: EDGE },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    showlegend: false,
  };
  return { data, layout: fit(page, width) };
}
globalThis.report = { ...globalThis.report, fitted };

function draw(chart) {
  const width = chart.closest("details:not([open])") ? 0 : chart.clientWidth;
  if (!width || width === drawnAt.get(chart)) return;
  drawnAt.set(chart, width);
  const { data, layout } = fitted(chart, width, {
    family: FAMILY,
    ink: colour("--soft"),
    line: colour("--line"),
  });
  globalThis.Plotly.react(chart, data, layout, { displayModeBar: false });
}

const charts = document.querySelectorAll(".chart");
const drawAll = () => charts.forEach(draw);
drawAll();
addEventListener("resize", drawAll);
addEventListener("toggle", drawAll, true);
matchMedia("print").addEventListener("change", drawAll);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  drawnAt.clear();
  drawAll();
});
drawAll(); // The first drawing may have brought a scroll bar.
