// The rules in force: before seating, those that all conditions share, and then a person's own.
import { button, points } from "./controls.js";
import { el } from "./redraw.js";

/** A rule is undefined before seating if the study's conditions differ in it. Then say nothing of it. */
export function rulesInForce(room, episode) {
  return { ...room.rules, ...(episode && { pacing: episode.open ? "open" : "turns", ...episode.rules }) };
}

const passages = (rules) => [...el("div", null, rules).querySelectorAll("p, li")];

/** The passages of an episode's rules that could not be told before seating. */
function untold({ game, room, episode }) {
  const told = new Set(passages(game.rules(room)).map((one) => one.textContent));
  return passages(game.rules(room, episode)).filter((one) => !told.has(one.textContent));
}

const asText = (parts) => parts.map((one) => one.textContent).join(" ");

export function markRulesRead(play) {
  play.seat.drafts.rulesRead = asText(untold(play));
  play.seat.changed();
}

/** It stays until it is put away, and comes back if the person's rules change. */
export function ownRules(play, practice) {
  const parts = untold(play);
  if (!parts.length || asText(parts) === play.seat.drafts.rulesRead) return null;
  const title = practice ? "More rules, for this practice" : "More rules, now that you have a seat";
  return el(
    "section",
    { key: "own rules", class: "card stack own-rules", "aria-label": title },
    el("h2", null, title),
    points(...parts.map((one) => [...one.childNodes])),
    practice && el("p", null, "The real game may differ. You are shown its rules when it starts."),
    !play.episode.reading &&
      el(
        "div",
        { class: "row" },
        button("Got it", () => markRulesRead(play)),
        el("span", { class: "quiet grow" }, "The Rules button has them all."),
      ),
  );
}
