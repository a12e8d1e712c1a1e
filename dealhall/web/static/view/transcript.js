// The episode's events in order. Each is a link to itself.

import { h } from "../shared/dom.js";
import { drawEnding } from "./outcome.js";
import { byId, marked, redraw, reveal } from "./parts.js";
import { go, leadsTo } from "./place.js";
import { drawSaid, hasMarks, stepsOf } from "./said.js";
import { sideOf } from "./scene.js";

const box = byId("transcript");
const TONES = { accept: "deal", match: "deal", refused: "fault", defaulted: "fault" };

let drawn = {};
let rows = new Map();

export function drawTranscript(scene) {
  const { episode, only, current, evidence } = scene;
  const same = drawn.episode?.episode === episode.episode && drawn.episode.seat === episode.seat;
  const moved = !same || drawn.only?.table !== only?.table;
  // The examination comes after the episode, and changes the transcript only if it has something to mark.
  const marks = hasMarks(scene.examination) ? scene.examination : undefined;
  const rebuilt = drawn.episode !== episode || drawn.marks !== marks || moved;
  if (rebuilt) build(scene);
  if (moved) box.scrollTop = 0;
  const following = box.contains(document.activeElement) && document.activeElement !== box;
  for (const [id, row] of rows) {
    row.classList.toggle("evidence", evidence.includes(id));
    if (id !== current?.id && id !== drawn.current?.id) continue;
    row.setAttribute("aria-current", id === current?.id ? "step" : "false");
    for (const link of row.querySelectorAll("a")) link.tabIndex = id === current?.id ? 0 : -1;
  }
  for (const quote of box.querySelectorAll(".quoted")) {
    quote.classList.toggle("chosen", quote.dataset.findings.split(" ").includes(String(scene.finding)));
  }
  if (current && (rebuilt || current.id !== drawn.current?.id || evidence !== drawn.evidence)) {
    const row = rows.get(current.id);
    if (current.id !== drawn.current?.id || moved || evidence.length) reveal(box, row);
    if (following) row.querySelector("a").focus({ preventScroll: true });
  }
  drawn = { ...scene, marks };
}

function build(scene) {
  const tables = new Map(scene.episode.tables.map((table) => [table.table, table]));
  const read = stepsOf(scene.examination);
  const { ending } = scene.only ?? (tables.size === 1 ? scene.table : {});
  const outcome = [h("li", { class: "stage" }, "Outcome")];
  if (ending) outcome.push(h("li", { class: "ended" }, drawEnding(ending, tables.size > 1)));
  const items = [];
  let stage;
  rows = new Map();
  for (const event of scene.steps) {
    const { turn, type } = event.data;
    const now = type === "match" || type === "result" ? "Outcome" : turn ? `Turn ${turn}` : stage;
    if (now !== stage && now === "Outcome") items.push(...outcome);
    else if (now !== stage && tables.size > 1) items.push(h("li", { class: "stage" }, now));
    stage = now;
    rows.set(event.id, drawEvent(event, scene, tables, read.get(event.id)));
    items.push(rows.get(event.id));
  }
  if (ending && !items.includes(outcome[0])) items.push(...outcome);
  const empty = !items.length && h("p", { class: "quiet" }, "Nothing has happened here yet.");
  redraw(box, empty || h("ol", null, items));
}

function drawEvent(event, scene, tables, step) {
  const { data, subject, id } = event;
  const table = tables.get(data.table);
  const home = table ?? scene.episode.tables.find((one) => one.seats.includes(subject));
  const agent = subject && (event.by ?? scene.seat(subject).agent);
  const others = table?.seats.filter((seat) => seat !== subject) ?? [];
  const where =
    tables.size > 1
      ? table && !scene.only && `${subject ? "with " : ""}${others.join(", ")} · table ${data.table}`
      : data.turn && `turn ${data.turn}`;
  const aside = (name, ...words) => h("p", { class: "aside" }, h("b", null, name), " ", words);
  const own = (words) => h("span", { class: "words", dir: "auto" }, words);
  return h(
    "li",
    {
      class: `event ${subject ? sideOf(home, subject) : "hub"} ${TONES[data.type] ?? ""}`,
      "data-id": id,
      onclick: ({ target }) => target.closest("a") || String(getSelection()) || go({ move: id }),
    },
    h("a", { ...leadsTo({ move: id }), "data-key": id, tabindex: -1, "aria-label": `Move ${id}` }, id),
    h(
      "div",
      null,
      h(
        "p",
        { class: "deed" },
        where && h("small", { class: "words" }, where),
        subject && [h("b", { class: "who words" }, subject), " "],
        agent && [h("bdi", { class: "agent" }, agent), " "],
        h("span", { class: "words" }, event.words),
        data.default && [" ", h("span", { class: "badge" }, "by default")],
      ),
      event.text && drawSaid(event, scene.examination, step),
      event.note && aside("Private note", own(marked(event.note))),
      event.belief && aside("Believes", own(event.belief.words)),
    ),
  );
}
