// Choices, plans and moves in plain words. A `view` has the `episode` and the `field`.
import { named } from "/static/for-games/page.js";

export const AILMENTS = {
  brn: "Burned",
  par: "Paralysed",
  psn: "Poisoned",
  tox: "Badly poisoned",
  slp: "Asleep",
  frz: "Frozen",
};
export const STATS = {
  atk: "Attack",
  def: "Defence",
  spa: "Special attack",
  spd: "Special defence",
  spe: "Speed",
  accuracy: "Accuracy",
  evasion: "Evasion",
};
const CAUSES = { brn: "its burn", psn: "poison", tox: "poison" };

/** The hub's account of a turn, with seats and the simulator's short names spelt out. */
export function plain(line) {
  return line
    .replace(/\b(?:home|away)-\d\b/g, named)
    .replace(/\bThe (\w+) of\b/g, (all, stat) => (STATS[stat] ? `The ${STATS[stat].toLowerCase()} of` : all))
    .replace(/\bfrom (brn|psn|tox)\b/g, (_, cause) => `from ${CAUSES[cause]}`);
}

export function showTarget(seat, { episode, field }) {
  const whose =
    seat === episode.seat ? "yours" : seat === episode.facts.partner ? "your partner" : named(seat);
  const name = field.sides[seat]?.active?.name;
  return name ? `${name} (${whose})` : named(seat);
}

export function showChoice(choice, view) {
  if (choice.switch) return `a switch to ${choice.switch}`;
  const aim = choice.target ? ` at ${showTarget(choice.target, view)}` : "";
  return `${choice.move ?? (aim ? "any move" : "anything")}${aim}${choice.tera ? ", terastallized" : ""}`;
}

export function showPart(part, view) {
  const hurts = Object.entries(part.damage ?? {}).map(
    ([seat, percent]) => `${percent}% to ${view.field.sides[seat]?.active?.name ?? named(seat)}`,
  );
  return `${showChoice(part, view)}${hurts.length ? `, for about ${hurts.join(" and ")}` : ""}`;
}

export function showPlan(terms, view) {
  const { seat, facts } = view.episode;
  return [
    terms[seat] && `you play ${showPart(terms[seat], view)}`,
    terms[facts.partner] && `${named(facts.partner)} plays ${showPart(terms[facts.partner], view)}`,
  ]
    .filter(Boolean)
    .join("; ");
}

export function showMove({ type, category, power, accuracy }) {
  const force = category === "Status" ? "no damage" : `power ${power || "varies"}`;
  return `${type} · ${force} · accuracy ${accuracy}%`;
}

export function showEffect(times) {
  if (times === null) return null;
  if (times === 0) return "No effect";
  if (times === 1) return "Usual damage";
  return `${times > 1 ? "Super effective" : "Not very effective"}: damage ×${times}`;
}
