// What there is to see: the field, the last turn, and a team.
import { el, named } from "/static/for-games/page.js";
import { AILMENTS, plain, STATS, showMove } from "./words.js";

const badge = (words, tone = "") => words && el("span", { class: `badge ${tone}` }, words);

function health(percent, words) {
  const level = percent > 50 ? "high" : percent > 20 ? "middling" : "low";
  const bar = el("span", { class: level, style: { width: `${percent}%` } });
  return el(
    "div",
    { class: "duo-health" },
    el("span", { class: "track" }, bar),
    el("span", null, el("span", { class: "unseen" }, "Health "), words),
  );
}

function side({ field, episode }, seat, role) {
  const { active, left } = field.sides[seat];
  const boosts = Object.entries(active?.boosts ?? {}).filter(([, stages]) => stages);
  const boost = ([stat, stages]) =>
    badge(`${STATS[stat] ?? stat} ${stages > 0 ? "+" : "−"}${Math.abs(stages)}`, stages > 0 ? "good" : "bad");
  return el(
    "div",
    { key: seat, class: `duo-side ${role.toLowerCase()}`, role: "group", "aria-label": named(seat) },
    el(
      "p",
      { class: "quiet whose" },
      el("span", null, `${role} · ${named(seat)}`),
      el("span", null, `${left} Pokémon left`),
    ),
    el("h3", null, active?.name ?? (left ? "Fainted" : "Out of the battle")),
    active && health(active.hp, `${active.hp}%`),
    active &&
      el(
        "p",
        { class: "tags" },
        active.types.map((type) => badge(type)),
        badge(active.tera ? "Terastallized" : null, "tint"),
        badge(AILMENTS[active.status], "warn"),
        boosts.map(boost),
      ),
    !active && left > 0 && !episode.result && el("p", { class: "quiet" }, "Another is on its way."),
  );
}

export function fieldCard(battle) {
  const { episode, field } = battle;
  return el(
    "section",
    { key: "field", class: "card stack", "aria-label": "The field" },
    el("h2", null, "The field"),
    el(
      "div",
      { class: "duo-grid" },
      episode.facts.foes.map((seat) => side(battle, seat, "Foe")),
      side(battle, episode.seat, "You"),
      side(battle, episode.facts.partner, "Partner"),
    ),
    field.effects.length > 0 && el("p", { class: "quiet" }, `In effect: ${field.effects.join(", ")}.`),
  );
}

export function newsCard({ news: { turn, lines } }) {
  const item = (line) =>
    el("li", { class: / uses | sends out |faints/.test(line) ? "deed" : null }, plain(line));
  return el(
    "section",
    { key: "news", class: "card stack" },
    el("h2", null, turn ? `What happened in turn ${turn}` : "The battle begins"),
    el("ol", { key: turn, class: "duo-news", tabindex: 0, "aria-label": "What happened" }, lines.map(item)),
  );
}

export function teamCard({ teams, moves, episode }, seat) {
  const move = (name) =>
    el("li", null, el("b", null, name), moves[name] && ` ${showMove(moves[name])}. ${moves[name].about}`);
  const member = (one) =>
    el(
      "details",
      { key: one.name, class: "duo-member" },
      el(
        "summary",
        null,
        el(
          "span",
          { class: "tags" },
          el("b", null, one.name),
          one.types.map((type) => badge(type)),
          badge(one.hp ? AILMENTS[one.status] : "Fainted", one.hp ? "warn" : "bad"),
          one.active && one.hp > 0 && badge("On the field", "tint"),
        ),
        health((100 * one.hp) / one.max_hp, `${one.hp} of ${one.max_hp}`),
      ),
      el("ul", null, one.moves.map(move)),
      el(
        "p",
        null,
        `Ability: ${one.ability}. Item: ${one.item || "none"}. Terastallizes into ${one.tera_type}.`,
      ),
    );
  const sight = episode.rules.shared ? "You and your partner see both teams." : "Only you can see this.";
  return el(
    "section",
    { key: seat, class: "card stack" },
    el("h2", null, seat === episode.seat ? "Your team" : "Your partner's team"),
    seat === episode.seat && el("p", { class: "quiet" }, `${sight} Open one for its moves.`),
    teams[seat].map(member),
  );
}
