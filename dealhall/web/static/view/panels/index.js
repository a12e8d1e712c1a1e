// The panels beside the transcript. Each has a `title`, and a `draw(scene)` that gives nothing if it has no place.

import { h } from "../../shared/dom.js";
import { loadPart } from "../../shared/game.js";
import { byId, redraw } from "../parts.js";
import { oneStop } from "../reach.js";
import { replay } from "../server.js";
import { beliefs } from "./beliefs.js";
import { findings } from "./findings.js";
import { ledger } from "./ledger.js";
import { reading } from "./reading.js";
import { records } from "./records.js";
import { seats } from "./seats.js";
import { tables } from "./tables.js";
import { votes } from "./votes.js";
import { worth } from "./worth.js";

const cards = new Map();
const ofGame = new Map();
let scene;

export async function loadPanels(game) {
  if (!ofGame.has(game)) ofGame.set(game, (await loadPart(game, "panels")) ?? [votes, worth]);
}

function cardFor(panel) {
  if (!cards.has(panel)) {
    const body = h("div", { class: "stack" });
    const summary = h("summary", null, h("h2", null, panel.title));
    const card = h(
      "details",
      { class: "card", open: !panel.closed, "data-panel": panel.title },
      summary,
      body,
    );
    card.addEventListener("toggle", () => panel.closed && drawPanel(panel));
    cards.set(panel, { card, body });
  }
  return cards.get(panel);
}

export function drawPanels(next) {
  scene = next;
  const own = ofGame.get(scene.episode.game.name);
  const panels =
    scene.episode.seat || replay
      ? [seats, ...own, beliefs, records]
      : [tables, findings, reading, ...own, beliefs, ledger, seats, records];
  if (panels.some((panel, index) => byId("panels").children[index] !== cardFor(panel).card)) {
    redraw(
      byId("panels"),
      panels.map((panel) => cardFor(panel).card),
    );
  }
  panels.forEach(drawPanel);
}

function drawPanel(panel) {
  const { card, body } = cardFor(panel);
  const content = panel.draw(scene, card.open);
  const scrolled = [...body.querySelectorAll(".sideways")].map((box) => box.scrollLeft);
  const listed = body.querySelector(".tables")?.scrollTop;
  redraw(body, content);
  oneStop(body);
  if (listed) body.querySelector(".tables")?.scrollTo(0, listed);
  body.querySelectorAll(".sideways").forEach((box, index) => {
    if (scrolled[index]) box.scrollLeft = scrolled[index];
  });
  card.hidden = !content;
}
