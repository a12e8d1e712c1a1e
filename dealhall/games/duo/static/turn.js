// The card on which a person talks, chooses or waits.
import {
  button,
  chatField,
  count,
  el,
  form,
  mover,
  named,
  problem,
  setback,
} from "/static/for-games/page.js";
import { deed, follows, same } from "./battle.js";
import { partList, partnerParts, picked, picker } from "./picker.js";
import { showChoice, showPart, showPlan } from "./words.js";

const note = (key, ...words) => el("p", { key, class: "quiet words" }, words);
const heading = (words) => el("h2", null, words);

export function turnCard(battle, play) {
  const { table, episode } = battle;
  const draft = play.seat.draft(`choice ${battle.step}`);
  // The buttons stay between a person's turns to talk, so that they can think ahead.
  draft.limits = table.ask?.limits ?? draft.limits;
  const sent = play.seat.sent(table);
  const chosen = sent?.type === "commit" ? sent : !table.ask && battle.committed;
  const talkOver =
    battle.talk.length >= 2 * episode.rules.exchanges ||
    [...battle.talk, sent].some((move) => ["accept", "leave"].includes(move?.type));
  const parts = () => {
    if (chosen)
      return waiting(
        `${mover({ seat: episode.seat, ...chosen }, episode)} chose ${showChoice(chosen.terms[episode.seat], battle)}.`,
      );
    if (table.ask?.legal.includes("commit")) return choosing(battle, play, draft);
    if (talkOver) return waiting("Your talk is over. You choose as soon as both teams are ready.");
    return draft.limits ? talking(battle, play, draft) : idle(battle);
  };
  return el(
    "section",
    {
      key: "turn",
      class: `card stack duo-turn${play.awaits(table) ? " is-due" : ""}`,
      tabindex: -1,
      "aria-label": "This turn",
    },
    parts(),
    problem(setback(table, play)),
  );
}

const waiting = (why) => [heading("Waiting for the others"), note("why", why)];

function idle({ episode, field }) {
  const { seat, facts, rules } = episode;
  if (!field.sides[seat].left)
    return [
      heading("All your Pokémon have fainted"),
      note("why", "Your partner fights on, and you still earn the point if your team wins."),
    ];
  if (Object.values(field.sides).some(({ active, left }) => left && !active))
    return waiting("A fainted Pokémon is being replaced.");
  const partnerMayOpen = rules.talk !== "none" && field.sides[facts.partner].active;
  return waiting(
    partnerMayOpen ? "Your partner, or another player, goes first." : "Nothing is asked of you yet.",
  );
}

function lastWords({ talk, episode }) {
  const said = talk.findLast(({ seat, text }) => seat !== episode.seat && text);
  return (
    said &&
    el(
      "p",
      { key: "said", class: "duo-said" },
      `${named(said.seat)} said: `,
      el(
        "span",
        { class: "said words", dir: "auto" },
        said.text.length > 300 ? `${said.text.slice(0, 300)}…` : said.text,
      ),
    )
  );
}

function standingOffer(battle, play) {
  const { table, episode } = battle;
  const { offer, legal } = table.ask;
  const answer = (label, type, tone) =>
    button(label, () => play.move(table, { type, offer: offer.id }), {
      class: tone,
      off: !play.seat.can(table, type),
      about: offer.id,
    });
  return el(
    "div",
    { key: "offer", class: "banner tint stack" },
    el(
      "p",
      { class: "words" },
      el("b", null, `${named(episode.facts.partner)} proposes: `),
      showPlan(offer.terms, battle),
      ".",
    ),
    !legal.includes("accept") &&
      el("p", null, "You cannot accept, since your part is no choice that you have."),
    el("div", { class: "row" }, answer("Accept", "accept", "primary"), answer("Reject", "reject", "plain")),
  );
}

function talking(battle, play, draft) {
  const { table, episode } = battle;
  const { seat } = play;
  const { talk, exchanges } = episode.rules;
  const { partner } = episode.facts;
  const { choices, partner_choices: shown } = draft.limits;
  const choice = picked(draft, choices);
  const left = exchanges - battle.talk.filter((move) => move.seat === episode.seat).length;
  const terms = { [episode.seat]: choice, ...(draft.asked && { [partner]: draft.asked }) };
  const words = play.draft(table);
  const speaks = !play.muted && Boolean(words.text?.trim());
  const planning = [
    partList(
      "Ask your partner to play",
      draft,
      "asked",
      "Whatever they like",
      partnerParts(battle, shown),
      (part) => showChoice(part, battle),
    ),
    el(
      "p",
      { key: "preview", class: "preview words" },
      choice
        ? `Your plan: ${showPlan(terms, battle)}.`
        : "To propose a plan, pick a move and its target, or a switch.",
    ),
  ];
  return [
    heading(seat.due(table) ? "Talk with your partner" : "Waiting for your next turn to talk"),
    note(
      "binding",
      el("b", null, "Talk binds nobody."),
      ` You choose afterwards. You have ${count(left, "turn")} left to talk.`,
    ),
    lastWords(battle),
    table.ask?.offer && standingOffer(battle, play),
    picker(battle, draft, choices, seat.changed),
    talk !== "text" && planning,
    talk !== "plans" &&
      form(
        { key: "say", class: "line" },
        () => speaks && play.move(table, { type: "say" }),
        chatField(words, play, "Message", "Say something to your partner"),
        button("Say", null, { off: !speaks || !seat.can(table, "say") }),
      ),
    el(
      "div",
      { key: "talk", class: "row" },
      talk !== "text" &&
        button("Propose", () => play.move(table, { type: "offer", terms }), {
          class: "primary",
          off: !choice || !seat.can(table, "offer"),
        }),
      button("Skip to choosing", () => play.move(table, { type: "leave" }), {
        off: !seat.can(table, "leave"),
      }),
    ),
  ];
}

/** What was agreed, or else what each partner last announced, with a button for each way to keep to it. */
function reminder(battle, choices, playIt) {
  const { episode, agreed, offers } = battle;
  const { partner } = episode.facts;
  const announced = (seat) => offers.findLast((offer) => offer.seat === seat)?.terms[seat];
  const own = agreed?.[episode.seat] ?? announced(episode.seat);
  const theirs = agreed?.[partner] ?? announced(partner);
  if (!own && !theirs) return null;
  const part = deed(own ?? {});
  const exact = choices.filter((choice) => same(choice, part));
  const near = choices.filter((choice) => follows(choice, part) && !choice.tera);
  const ways = exact.length || !Object.keys(part).length ? exact : near;
  const helped = battle.talk.some((move) => move.stand_in);
  const told = (seat, who, one) =>
    one &&
    el(
      "p",
      { class: "words" },
      `${who} ${agreed?.[seat] ? "agreed to" : "announced"} ${showPart(one, battle)}.`,
    );
  return el(
    "div",
    { key: "reminder", class: "banner tint stack" },
    el(
      "div",
      null,
      told(episode.seat, helped ? "You or your stand-in" : "You", own),
      told(partner, named(partner), theirs),
    ),
    ways.length > 0 &&
      el(
        "div",
        { class: "row" },
        ways.map((way) => playIt(`Play ${showChoice(way, battle)}`, way)),
      ),
    el("p", null, "This binds nobody. Either of you may play something else."),
  );
}

function choosing(battle, play, draft) {
  const { table, episode, blocked } = battle;
  const { choices } = draft.limits;
  const choice = picked(draft, choices);
  const forced = choices.every((one) => one.switch);
  const playIt = (label, one) =>
    button(
      label,
      () => {
        const move = { type: "commit", terms: { [episode.seat]: one }, silent: true };
        return battle.talk.length ? play.bind(table, move) : play.move(table, move);
      },
      { class: "primary", off: !one || !play.seat.can(table, "commit") },
    );
  const fainted = !battle.field.sides[episode.seat].active;
  return [
    heading(forced ? "Send out another Pokémon" : "Make your choice"),
    blocked &&
      el(
        "p",
        { key: "blocked", class: "banner warn" },
        `Your choice was ${showChoice(blocked, battle)}, but something hidden prevents it, such as a foe that traps you. Choose again.`,
      ),
    forced &&
      note(
        "forced",
        fainted ? "Yours has fainted." : "The last move calls for it.",
        " There is no talk before this.",
      ),
    lastWords(battle),
    reminder(battle, choices, playIt),
    picker(battle, draft, choices, play.seat.changed),
    el(
      "p",
      { key: "preview", class: "preview" },
      choice
        ? `You will play ${showChoice(choice, battle)}. This is final.`
        : forced
          ? "Pick a Pokémon."
          : "Pick a move and its target, or a switch.",
    ),
    playIt("Confirm my choice", choice),
  ];
}
