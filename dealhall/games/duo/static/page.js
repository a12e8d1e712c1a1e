// The duo battle: two partners talk over each turn of a Pokémon battle, and then each chooses alone.
import {
  count,
  el,
  facts as factList,
  listed,
  loadStyles,
  named,
  points,
  transcript,
  who,
} from "/static/for-games/page.js";
import { battleOf, fieldAt } from "./battle.js";
import { belief } from "./belief.js";
import { fieldCard, newsCard, teamCard } from "./cards.js";
import { turnCard } from "./turn.js";
import { plain, showChoice, showPlan } from "./words.js";

await loadStyles(new URL("page.css", import.meta.url));

const strong = (words) => el("strong", null, words);

function rules() {
  return [
    el(
      "p",
      null,
      "You and a partner battle two foes. Each player has three creatures, called Pokémon, with one on the field at a time. You need not have played before.",
    ),
    points(
      "A Pokémon whose health runs out faints, and its player sends out another. If your foes' six faint first, you and your partner each earn 1 point. A battle that runs too long is a tie, and earns nothing.",
      "Each turn, all four players choose at once, unseen: a move and its target, or a switch to another Pokémon. Faster Pokémon usually move first.",
      "A move's power is how hard it hits, and its accuracy is how often. Its type matters too: Water does double damage to a Fire Pokémon, and half to a Grass one. The page works this out for you. Some moves hit your partner as well.",
      "Once in a battle you may be able to terastallize as you move. That changes your Pokémon's type, and strengthens its moves of that type.",
      [
        "You may get to talk with your partner before each turn. Your foes cannot hear. ",
        strong("Talk binds nobody:"),
        " even after you agree on a plan, each of you still makes your own choice.",
      ],
      "If your time runs out, the talk ends, or your first choice is played for you.",
    ),
  ];
}

function brief({ episode: { facts, rules } }) {
  return factList([
    ["Partner", named(facts.partner)],
    ["Foes", listed(facts.foes.map(named))],
    ["A tie after", count(rules.most_turns, "turn")],
  ]);
}

function moment(episode) {
  const { field } = battleOf(episode);
  return field ? `Turn ${field.turn}` : "Starting";
}

function board(play) {
  const { episode } = play;
  const battle = battleOf(episode);
  if (!battle.field) return !episode.result && el("p", { class: "card" }, "The teams are being dealt.");
  const talk =
    episode.rules.talk !== "none" &&
    el(
      "section",
      { key: "talk", class: "card stack conversation duo-talk" },
      el("h2", null, `Your talk with ${named(episode.facts.partner)}`),
      transcript(battle.table, { episode, game: { line: talkLine } }, "Transcript"),
    );
  return el(
    "div",
    { key: "duo", class: "duo" },
    el("div", { class: "stack" }, fieldCard(battle), newsCard(battle)),
    el("div", { class: "stack" }, !episode.result && turnCard(battle, play), talk),
    el(
      "div",
      { class: "stack" },
      [episode.seat, episode.facts.partner].map((seat) => battle.teams[seat] && teamCard(battle, seat)),
    ),
  );
}

function talkLine(event, episode) {
  const deeds = {
    offer: (view) => `proposed: ${showPlan(event.terms, view)}`,
    accept: () => "accepted the plan",
    reject: () => "rejected the plan",
    leave: () => "ended the talk",
    say: () => "passed",
    commit: (view) => `chose ${showChoice(event.terms[event.seat], view)}`,
  };
  if (!deeds[event.type]) return null;
  const view = { episode, field: fieldAt(episode, event.turn) };
  return `Turn ${view.field.turn}. ${who(event.seat, episode)} ${deeds[event.type](view)}.`;
}

function line(event, episode) {
  if (event.type === "field") return plain(event.lines.join(" ")) || null;
  if (event.type === "blocked") return "Your choice turned out to be impossible. Choose again.";
  return talkLine(event, episode);
}

function headline({ result }) {
  if (result.payoff === null) return "The battle does not count";
  if (result.tied) return "The battle is a tie";
  return result.matched ? "Your team won" : "Your team lost";
}

function result(episode) {
  const { result, rules } = episode;
  if (result.payoff === null)
    return el("p", null, "The simulator failed, through no fault of yours. Nobody wins or loses.");
  const late = battleOf(episode).field.turn > rules.most_turns;
  const tie = late ? `Neither team had won after ${count(rules.most_turns, "turn")}.` : "Neither team won.";
  const words = result.matched
    ? "All of your foes' Pokémon fainted. You and your partner each earn 1 point."
    : `${result.tied ? tie : "All of your team's Pokémon fainted."} You earn 0 points.`;
  return el("p", null, words);
}

export default { episode: "battle", rules, brief, moment, board, line, headline, result, belief };
