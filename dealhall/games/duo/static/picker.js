// The buttons that make up a choice: a move and then its target, or a switch.
import { button, el } from "/static/for-games/page.js";
import { deed, effectiveness, same } from "./battle.js";
import { showEffect, showMove, showTarget } from "./words.js";

const REACH = { allAdjacent: ["Hits your partner too", "warn"], allAdjacentFoes: ["Hits both foes", "tint"] };

const unique = (values) => [...new Set(values.filter(Boolean))];
const small = (words) => words && el("small", null, words);

/** The legal choice that the pressed buttons come to, if they are complete. */
export function picked(draft, choices) {
  const wanted = deed({ ...draft.pick, tera: draft.tera && Boolean(draft.pick?.move) });
  return choices.find((choice) => same(choice, wanted));
}

export function picker(battle, draft, choices, changed) {
  const { episode, moves, teams } = battle;
  const pick = draft.pick ?? {};
  const team = teams[episode.seat];
  const option = (key, pressed, change, ...label) =>
    button(
      label,
      () => {
        Object.assign(draft, change);
        changed();
      },
      { key, class: "duo-option", "aria-pressed": pressed },
    );
  const group = (title, options) =>
    options.length > 0 &&
    el("fieldset", { key: title }, el("legend", null, title), el("div", { class: "duo-grid" }, options));
  const targetsOf = (name) =>
    unique(choices.filter(({ move }) => name && move === name).map(({ target }) => target));
  const effectOn = (name, seat) => showEffect(effectiveness(battle, moves[name], seat));

  const move = (name) => {
    const targets = targetsOf(name);
    const foes = targets.filter((seat) => episode.facts.foes.includes(seat));
    const obvious = [targets, foes].find((seats) => seats.length === 1)?.[0];
    const target = pick.move === name || foes.includes(pick.target) ? pick.target : obvious;
    const reach = REACH[moves[name]?.target];
    return option(
      name,
      pick.move === name,
      { pick: { move: name, target } },
      el("b", null, name),
      moves[name] && [small(showMove(moves[name])), small(moves[name].about)],
      reach && el("span", { class: `badge ${reach[1]}` }, reach[0]),
    );
  };
  const target = (seat) =>
    option(
      seat,
      pick.target === seat,
      { pick: { ...pick, target: seat } },
      el("b", null, showTarget(seat, battle)),
      small(effectOn(pick.move, seat)),
    );
  const benched = (name) => {
    const one = team.find((member) => member.name === name);
    const about = `${one.types.join("/")} · health ${Math.ceil((100 * one.hp) / one.max_hp)}%`;
    return option(name, pick.switch === name, { pick: { switch: name } }, el("b", null, name), small(about));
  };
  const spread = () => {
    const { foes, partner } = episode.facts;
    const hit = moves[pick.move].target === "allAdjacent" ? [...foes, partner] : foes;
    const effects = hit.filter((seat) => effectOn(pick.move, seat));
    const words = effects.map(
      (seat) => `${showTarget(seat, battle)}: ${effectOn(pick.move, seat).toLowerCase()}.`,
    );
    return el("p", { key: "spread", class: "quiet" }, words.join(" "));
  };
  const tera = () =>
    option(
      "tera",
      Boolean(draft.tera),
      { tera: !draft.tera },
      el("b", null, "Terastallize"),
      small(`As it moves, your Pokémon turns ${team.find(({ active }) => active).tera_type}. Once a battle.`),
    );
  const names = unique(choices.map((choice) => choice.move));
  return [
    group("Move", names.map(move)),
    group("Target", targetsOf(pick.move).map(target)),
    REACH[moves[pick.move]?.target] && spread(),
    choices.some((choice) => choice.tera) && tera(),
    group(names.length ? "Or switch to" : "Switch to", unique(choices.map((one) => one.switch)).map(benched)),
  ];
}

/** A list from which one seat's part of a plan is put in `draft[name]`. */
export function partList(label, draft, name, blank, parts, show) {
  const oninput = (event) => {
    draft[name] = event.target.value ? JSON.parse(event.target.value) : undefined;
  };
  const options = parts.map((part) => el("option", { value: JSON.stringify(part) }, show(part)));
  return el(
    "label",
    { key: name, class: "duo-part" },
    el("span", null, label),
    el(
      "select",
      { value: JSON.stringify(draft[name]) ?? "", oninput },
      el("option", { value: "" }, blank),
      options,
    ),
  );
}

/** What may be named as the partner's part: a foe to aim at, or a choice that it has shown. */
export function partnerParts({ episode, field }, shown) {
  const foes = episode.facts.foes.filter((seat) => field.sides[seat].active);
  return [...foes.map((target) => ({ target })), ...shown];
}
