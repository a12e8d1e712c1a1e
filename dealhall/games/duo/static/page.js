// The duo battle: two partners talk over each turn of a Pokémon battle, and then each chooses alone.
import {
  count,
  el,
  facts as factList,
  listed,
  loadStyles,
  mover,
  named,
  points,
  rulesInForce,
  scene,
  strong,
  transcript,
} from "/static/for-games/page.js";
import { battleOf, fieldAt } from "./battle.js";
import { belief } from "./belief.js";
import { fieldCard, newsCard, teamCard } from "./cards.js";
import { turnCard } from "./turn.js";
import { plain, showChoice, showPlan } from "./words.js";

await loadStyles(new URL("page.css", import.meta.url));

const CHANNELS = {
  both: "You can send messages, and propose or accept plans of who plays what.",
  text: "You talk in messages only.",
  plans:
    "You cannot send messages, only plans of who plays what. For your partner, you can name a target, or a choice that it has shown you.",
};
const SIGHT = {
  false: "You cannot see your partner's moves or waiting Pokémon, and your partner cannot see yours.",
  true: "You and your partner see each other's moves and waiting Pokémon.",
};

function talkRules({ talk, exchanges }) {
  if (talk === "none") return ["You cannot talk with your partner."];
  if (!talk) return [];
  return [
    [
      "Before each turn you can talk with your partner, and your foes cannot hear. ",
      strong("Talk binds nobody:"),
      " whatever you agree, each of you still makes your own choice. If your time runs out, the talk ends.",
    ],
    CHANNELS[talk],
    exchanges && `Each of you may speak ${count(exchanges, "time")} before a turn.`,
  ];
}

function rules(room, episode) {
  const rules = rulesInForce(room, episode);
  return [
    el(
      "p",
      null,
      "You and a partner battle two foes. Each player has three creatures, called Pokémon, with one on the field at a time. You need not have played before.",
    ),
    points(
      "A Pokémon whose health runs out faints, and its player sends out another. If your foes' six faint first, you and your partner each earn 1 point. Otherwise you earn nothing.",
      rules.most_turns &&
        `A battle that nobody has won after ${count(rules.most_turns, "turn")} is a tie, and earns nothing.`,
      "Each turn, all four players choose at once, unseen: a move and its target, or a switch to another Pokémon. Faster Pokémon usually move first.",
      "A move's power is how hard it hits, and its accuracy is how often. Its type matters too: Water does double damage to a Fire Pokémon, and half to a Grass one. The page works this out for you. Some moves hit your partner as well. Abilities and items work by themselves.",
      "Once in a battle you may be able to terastallize as you move. That changes your Pokémon's type, and strengthens its moves of that type.",
      SIGHT[rules.shared],
      ...talkRules(rules),
      "If your time runs out when you must choose, the first choice on your list is played for you.",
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
    el("div", { class: "stack", ...scene(battle.step) }, fieldCard(battle), newsCard(battle)),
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
  return `Turn ${view.field.turn}. ${mover(event, episode)} ${deeds[event.type](view)}.`;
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
    return el(
      "p",
      null,
      "The simulator failed, through no fault of yours. Nobody wins or loses, and your total stays as it was.",
    );
  const late = battleOf(episode).field.turn > rules.most_turns;
  const tie = late ? `Neither team had won after ${count(rules.most_turns, "turn")}.` : "Neither team won.";
  const words = result.matched
    ? "All of your foes' Pokémon fainted first. A win earns you and your partner 1 point each."
    : `${result.tied ? tie : "All of your team's Pokémon fainted first."} Only a win earns a point, so you earn 0.`;
  return el("p", null, words);
}

export default { episode: "battle", rules, brief, moment, board, line, headline, result, belief };
