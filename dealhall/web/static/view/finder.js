// The filters, and the list of episodes that pass them. It always says how much of the run it has read.

import { fill, h } from "../shared/dom.js";
import { count, listed } from "../shared/format.js";
import { wayBadge } from "./outcome.js";
import { byId, marked, offer, redraw, say, show, spaced } from "./parts.js";
import { atEpisode, FILTERS, go, leadsTo, place, slide } from "./place.js";
import { oneStop } from "./reach.js";
import { ask } from "./server.js";

const PAGE = 40;
const NAMED = 4; // Agents, in a row.
const MENUS = { agent: "agent", condition: "condition", outcome: "outcome-filter", finding: "finding" };
const [list, progress, more, relist, text] = ["list", "progress", "more", "relist", "q"].map(byId);

let choices = { agents: [], conditions: [], findings: {}, outcomes: {} };
let run;
let scan;
let typing;
let known = {}; // The findings of listed episodes, which stay on show while the same list is read again.

const filters = () => Object.fromEntries(FILTERS.map((field) => [field, place[field]]));
const filtered = () => FILTERS.some((field) => place[field]);

export function startFinder() {
  for (const [field, menu] of Object.entries(MENUS)) {
    byId(menu).addEventListener("change", (event) => go({ [field]: event.target.value }));
  }
  text.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => {
      typing = undefined;
      (place.q && text.value ? slide : go)({ q: text.value });
    }, 250);
  });
  byId("go").addEventListener("keydown", ({ key, target }) => {
    if (key === "Enter" && target.value) go(atEpisode(target.value));
  });
  byId("clear").addEventListener("click", () => go(Object.fromEntries(FILTERS.map((field) => [field, ""]))));
  more.addEventListener("click", () => extend(scan, true));
  relist.addEventListener("click", restart);
}

/** Takes the latest news of the run. A short, unfiltered list follows it, and any other offers to. */
export function tellFinder(news) {
  run = news;
  if (!scan || scan.version === run.version) return drawFinder();
  const cheap = !filtered() && scan.rows <= PAGE && !scan.busy;
  if (cheap) restart();
  else show(relist, true, progress);
}

export function drawFinder() {
  show(byId("finder"), !place.seat);
  byId("veiled").hidden = !place.seat;
  if (place.seat) {
    scan?.abort.abort();
    scan = undefined;
    for (const id of ["list", ...Object.values(MENUS)]) fill(byId(id)).signature = "";
    return;
  }
  if (!typing) text.value = place.q;
  drawChoices();
  show(byId("clear"), filtered(), text);
  if (run && JSON.stringify(filters()) !== JSON.stringify(scan?.filters)) restart();
  markCurrent();
}

function drawChoices() {
  const named = (names) => [["", "All"], ...names.map((name) => [name, name])];
  offer(byId("agent"), named(choices.agents), place.agent);
  offer(byId("condition"), named(choices.conditions), place.condition);
  const ways = Object.entries(choices.outcomes).map(([way, words]) => [way, spaced(words)]);
  offer(byId(MENUS.outcome), [["", "All"], ...ways], place.outcome);
  const kinds = Object.keys(choices.findings).map((kind) => [kind, spaced(kind)]);
  offer(byId("finding"), [["", "All"], ["any", "Any finding"], ...kinds], place.finding);
}

function markCurrent() {
  for (const row of list.querySelectorAll("a")) {
    row.setAttribute("aria-current", String(row.dataset.key === place.episode));
  }
  oneStop(list);
}

async function restart() {
  const same = JSON.stringify(filters()) === JSON.stringify(scan?.filters);
  scan?.abort.abort();
  const counts = { after: 0, read: 0, rows: 0, unexamined: 0 };
  scan = { ...counts, filters: filters(), version: run.version, abort: new AbortController() };
  show(relist, false, progress);
  if (!same) {
    known = {};
    redraw(list);
  }
  extend(scan, false);
  if (choices.version === run.version) return;
  choices = { ...(await ask("choices").catch(() => choices)), version: run.version };
  if (!place.seat) drawChoices();
}

async function extend(own, focus) {
  if (own.busy) return;
  const goal = own.rows + PAGE;
  let toFocus = focus;
  own.busy = true;
  try {
    while (!own.done && own.rows < goal) {
      if (own.read || !list.children.length) report(own);
      const query = { ...own.filters, after: own.after, limit: goal - own.rows };
      const page = await ask("episodes", query, own.abort.signal);
      const rows = page.rows.map(drawRow);
      if (own.after) list.append(...rows);
      else redraw(list, rows);
      if (toFocus && rows.length && document.activeElement === more) rows[0].firstChild.focus();
      toFocus &&= !rows.length;
      Object.assign(own, { after: page.after, done: page.done });
      own.read += page.read;
      own.rows += rows.length;
      own.unexamined += page.unexamined;
      markCurrent();
      if (rows.length) addFindings(page.rows, rows, own.abort.signal);
    }
    own.busy = false;
    report(own);
  } catch (error) {
    own.busy = false;
    if (error.name !== "AbortError") report(own, error.message);
  }
}

function report(own, failure) {
  const [found, total] = [count(own.rows, "episode"), Math.max(run.episodes, own.read)];
  const read = `${own.read.toLocaleString("en-US")} of ${total.toLocaleString("en-US")}`;
  const soFar = run.finished ? "" : " so far";
  let words = `${found} found in the first ${read}.`;
  if (!filtered()) words = own.done ? `${found}${soFar}.` : `The first ${read} episodes${soFar}.`;
  else if (own.done) words = `${found} found. All ${total.toLocaleString("en-US")}${soFar} were read.`;
  else if (own.busy) words = `Reading… ${words}`;
  if (own.unexamined) words += ` ${count(own.unexamined, "episode")} could not be examined.`;
  say(progress, failure ? `${failure} ${words}` : words);
  show(more, !own.done && (!own.busy || document.activeElement === more), progress);
}

function drawRow(row) {
  const others = row.agents.length - NAMED;
  const agents = row.agents.slice(0, NAMED).join(", ") + (others > 0 ? ` and ${others} more` : "");
  const to = { ...atEpisode(row.episode), move: row.move ?? "", evidence: row.evidence ?? "" };
  if (row.tables && !row.move) to.table = row.tables.first;
  const name = row.source ? h("bdi", null, marked(row.source)) : h("bdi", { class: "quiet" }, row.condition);
  const title = [h("b", null, `Episode ${row.episode}`), " ", name];
  return h(
    "li",
    null,
    h(
      "a",
      { ...leadsTo(to), "data-key": row.episode },
      h("span", { class: "line" }, title),
      h("bdi", { class: "line quiet" }, agents),
      row.excerpt && h("span", { class: "excerpt words", dir: "auto" }, marked(row.excerpt)),
      h(
        "span",
        { class: "tags outcomes" },
        drawOutcomes(row),
        !row.finished && h("span", { class: "badge" }, "Unfinished"),
        row.hits > 1 && h("span", { class: "badge" }, count(row.hits, "match", "matches")),
      ),
      h("span", { class: "tags kinds" }, drawKinds(known[row.episode] ?? {})),
    ),
  );
}

/** Under a filter, only the tables that pass it are counted. */
function drawOutcomes({ outcomes, tables, from_text, winners }) {
  const quiet = (words) => h("span", { class: "quiet" }, words);
  if (!tables && winners)
    return [wayBadge("matched", "won by"), h("bdi", { class: "quiet words" }, listed(winners))];
  if (!tables) return [outcomes.map((one) => wayBadge(...one)), from_text && quiet("read from text")];
  const [way, words] = outcomes.find(([way]) => way === tables.way) ?? [tables.way, tables.way];
  return [wayBadge(way, words), quiet(`at ${tables.count} of ${count(tables.of, "table")}`)];
}

function drawKinds(found) {
  return Object.entries(found).map(([kind, n]) =>
    h("span", { class: "badge warn" }, spaced(kind), n > 1 && ` ×${n}`),
  );
}

async function addFindings(rows, elements, signal) {
  const episodes = rows.map((row) => row.episode).join();
  const kinds = await ask("kinds", { episodes }, signal).catch(() => ({}));
  if (signal.aborted) return;
  Object.assign(known, kinds);
  rows.forEach((row, index) => {
    const found = kinds[row.episode];
    const unknown = row.finished && h("span", { class: "badge" }, "Not examined");
    fill(elements[index].querySelector(".kinds"), found ? drawKinds(found) : unknown);
  });
}
