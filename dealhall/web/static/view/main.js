// The viewer's page: loads whatever the link names, and keeps up with a run that is still going.

import { fill, h } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { drawOutcome, waysInWords } from "./outcome.js";
import { drawPanels, loadPanels } from "./panels/index.js";
import { byId, offer, say, show } from "./parts.js";
import { amend, atEpisode, follow, go, place } from "./place.js";
import { showMove, showPanel, startReach } from "./reach.js";
import { sceneOf } from "./scene.js";
import { ask, redeemTicket, replay } from "./server.js";
import { drawStepper, startStepper } from "./stepper.js";
import { drawTranscript } from "./transcript.js";

const POLL_MS = 2000;

const finder = replay ? undefined : await import("./finder.js");

let run;
let episode;
let examination;
let loading;
let watching = false;
let awaitedPanel;

const ASKED = ["episode", "seat", "q", "outcome", "agent", "run"];
const wanted = () => Object.fromEntries(ASKED.map((field) => [field, place[field]]));
const signature = () => JSON.stringify([wanted(), place.key]);

function banner(id, words) {
  say(byId(id), words);
  byId(id).hidden = !words;
}

async function load() {
  loading?.abort.abort();
  const own = { query: wanted(), signature: signature(), abort: new AbortController(), busy: true };
  const before = episode?.episode;
  loading = own;
  try {
    const loaded = await ask("episode", own.query, own.abort.signal);
    await loadPanels(loaded.game.name);
    own.abort.signal.throwIfAborted();
    if (loaded.episode !== episode?.episode || loaded.seat !== episode.seat) examination = undefined;
    episode = loaded;
    if (!place.episode) amend({ episode: episode.episode });
    Object.assign(own, { query: wanted(), signature: signature() });
    banner("trouble", "");
  } catch (error) {
    if (error.name === "AbortError") return;
    episode = undefined;
    banner("trouble", error.message);
  }
  own.busy = false;
  draw();
  if (episode?.episode !== before) showMove();
  if (awaitedPanel) showPanel(awaitedPanel);
  awaitedPanel = undefined;
  if (replay) return;
  if (!watching) watch(); // Only now, so that nothing stands between a long run and its first episode.
  if (!episode) return;
  const found = await ask("examination", { ...own.query, q: "" }, own.abort.signal).catch((error) => ({
    unexamined: error.message,
  }));
  if (own.abort.signal.aborted) return;
  examination = found;
  // A link may name a finding and leave its move to be found.
  const evidence = place.move ? [] : sceneOf(episode, found).evidence;
  const first = episode.events.find(({ id }) => evidence.includes(id));
  if (first) amend({ move: first.id });
  draw();
  if (first) showMove();
}

async function watch() {
  watching = true;
  while (!run?.finished) {
    try {
      const [before, failed] = [run, !byId("trouble").hidden];
      run = await ask("run");
      finder.tellFinder(run);
      drawRun();
      if (episode) banner("trouble", "");
      const behind = episode ? episode.version < run.version : before?.version !== run.version && failed;
      const open = !episode?.finished || !episode.next || run.finished;
      if (behind && open && (run.finished || !loading.busy)) load();
    } catch (error) {
      banner("trouble", error.message);
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

function drawRun() {
  const title = place.seat ? "" : (run?.title ?? "");
  say(byId("title"), title);
  byId("unfinished").hidden = !run || run.finished;
  document.title = [episode && `Episode ${episode.episode}`, title, "dealhall"].filter(Boolean).join(" · ");
}

function draw() {
  const scene = episode && sceneOf(episode, examination);
  for (const id of ["skips", "stepper", "stage"]) show(byId(id), Boolean(scene));
  show(byId("controls"), Boolean(scene || place.seat));
  if (!replay) drawRun();
  drawHead(scene);
  drawOutcome(scene);
  drawStepper(scene);
  if (!scene) return;
  if (place.table && !scene.only) amend({ table: "" });
  show(byId("to-records"), episode.records > 0);
  drawTranscript(scene);
  drawPanels(scene);
}

function drawHead(scene) {
  const { seats = [], tables = [] } = episode ?? {};
  const viewpoints = (episode?.viewpoints ?? seats).map(({ seat, agent }) => [
    seat,
    `As ${seat}${agent ? ` (${agent})` : ""} saw it`,
  ]);
  offer(byId("seat"), [["", replay ? "Public view" : "Everything revealed"], ...viewpoints], place.seat);
  show(byId("seat").parentElement, viewpoints.length > 0 || Boolean(place.seat));
  const named = tables.map(({ table, seats, ending }) => [
    table,
    `${table}: ${ending ? `${waysInWords(ending)} · ` : ""}${seats.join(", ")}`,
  ]);
  offer(byId("table"), [["", `All ${tables.length} tables`], ...named], String(scene?.only?.table ?? ""));
  show(byId("tabled"), tables.length > 1);
  for (const id of ["previous", "next"]) byId(id).setAttribute("aria-disabled", String(!episode?.[id]));
  show(byId("next").parentElement, episode?.episodes !== 1);
  const [heading, about] = scene ? (replay ? gameInWords : episodeInWords)() : ["Nothing to show", []];
  fill(byId("heading"), heading);
  say(byId("about"), about.filter(Boolean).join(" · "));
  const missed = scene && place.move && String(scene.current?.id) !== place.move;
  const notices = [
    episode?.seat && `This is only what ${episode.seat} saw or wrote.`,
    missed && `Move ${place.move} is not in this view${scene.current ? ", so this is the one before" : ""}.`,
  ];
  banner("notice", notices.filter(Boolean).join(" "));
}

function episodeInWords() {
  const source = episode.source && [" · ", h("bdi", null, episode.source)];
  const block = !source && `block ${episode.block}`;
  const where = episode.seat ? [] : [episode.condition, block, count(episode.seats.length, "seat")];
  return [
    [`Episode ${episode.episode}`, source],
    [episode.game.name, ...where, !episode.finished && "unfinished"],
  ];
}

function gameInWords() {
  const part = episode.episodes > 1 && ` · episode ${episode.episode} of ${episode.episodes}`;
  const about = !episode.seat && "What was said and done at the tables. Briefs and notes stay private.";
  return [[`Game ${replay}`, part], [about]];
}

function onPlace() {
  finder?.drawFinder();
  if (signature() !== loading.signature || (!episode && !loading.busy)) load();
  else if (!loading.busy) draw();
}

function browse(open) {
  byId("browse").setAttribute("aria-expanded", String(open));
  document.body.classList.toggle("browsing", open);
}

byId("seat").addEventListener("change", ({ target }) => {
  go({ seat: target.value, evidence: "", ...(replay && { move: "" }) }); // A replay's views number moves apart.
});
byId("table").addEventListener("change", ({ target }) => go({ table: target.value, move: "", evidence: "" }));
for (const id of ["previous", "next"]) {
  byId(id).addEventListener("click", () => episode?.[id] && go(atEpisode(episode[id])));
}
byId("outcome").addEventListener("click", ({ target }) => {
  if (!target.closest("a")) return;
  if (loading.busy) awaitedPanel = "Tables";
  else showPanel("Tables");
});
byId("browse")?.addEventListener("click", () => browse(!document.body.classList.contains("browsing")));
byId("list")?.addEventListener("click", ({ target, defaultPrevented }) => {
  if (!target.closest("a") || !defaultPrevented) return;
  browse(false);
  byId("main").focus();
  if (!loading.busy) showMove();
});
finder?.startFinder();
startReach();
startStepper();
if (!replay) await redeemTicket();
load();
follow(onPlace);
finder?.drawFinder();
