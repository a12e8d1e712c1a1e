// The bargain game: offers over a case's issues, in turns or on an open floor, at one table or many.
import {
  button,
  clipped,
  el,
  facts,
  loadStyles,
  plainNumber,
  scene,
  setback,
} from "/static/for-games/page.js";
import { hasFault, picker, readTerms } from "./picker.js";
import { isClosing, isWhole, noDeal, score, worth, worthOfOwn } from "./points.js";
import { headline, result } from "./result.js";
import { sheet } from "./sheet.js";
import { composer, ending, offers, pick, talk, waitingFor } from "./table.js";
import { line, moment, nameOf, own, rules } from "./words.js";

await loadStyles(new URL("page.css", import.meta.url));

function awaits(table, { episode }) {
  const { theirs, mine } = table;
  if (table.ended) return false;
  return theirs
    ? theirs.offer > (mine?.offer ?? 0) && waitingFor(table, theirs).includes(episode.seat)
    : !mine;
}

/** The table in view. It never changes by itself, lest a press land on another's offer. */
function inView({ seat, episode }) {
  return episode.table(seat.draft("view").table) ?? episode.tables[0];
}

function tabs(play) {
  const { episode, seat } = play;
  const tab = (table) => {
    const { deal, theirs, ended } = table;
    const due = play.awaits(table);
    const state = deal
      ? `Agreed ${plainNumber(worth(episode, deal.terms, deal.acceptance.turn))}`
      : ended
        ? "Closed"
        : theirs
          ? `Offers ${plainNumber(worth(episode, theirs.terms))}`
          : "No offer";
    const show = () => {
      seat.draft("view").table = table.id;
      seat.holdAnswers();
    };
    const label = [
      el("b", null, own(nameOf(table.others[0], episode))),
      " ",
      el("span", null, due && "● ", state),
      due && el("span", { class: "unseen" }, ", your move"),
      play.unread(table, table === inView(play)) && el("b", null, " New message"),
    ];
    return button(label, show, {
      key: table.id,
      class: `tab ${deal ? "good" : due ? "tint" : ""}`,
      "aria-pressed": table === inView(play),
    });
  };
  return el("div", { class: "tabs", role: "group", "aria-label": "Your tables" }, episode.tables.map(tab));
}

function brief(play) {
  const { episode } = play;
  const { theirs, events } = inView(play);
  const heard = !episode.result && events.findLast(({ seat, text }) => text && seat !== episode.seat);
  const terms = readTerms(pick(play), episode.facts);
  const whole = isWhole(episode.facts, terms);
  const against = (value) =>
    el("span", { class: value < noDeal(episode) ? "fault" : null }, plainNumber(value));
  return [
    el(
      "div",
      { class: "glance" },
      !episode.result &&
        facts([
          ["With no deal", plainNumber(noDeal(episode))],
          ["Their offer", theirs ? against(worth(episode, theirs.terms)) : "—"],
          whole
            ? ["Your pick", against(worthOfOwn(episode, terms))]
            : ["Pick so far", plainNumber(score(episode.facts, terms))],
        ]),
      button("My role", () => play.showSheet(), { class: "small" }),
    ),
    heard &&
      el(
        "p",
        { class: "quiet heard" },
        el("bdi", null, nameOf(heard.seat, episode)),
        ": ",
        el("q", null, clipped(heard.text, 200)),
      ),
    episode.tables.length > 1 && tabs(play),
  ];
}

function board(play) {
  const { episode } = play;
  const table = inView(play);
  const trouble = !episode.result && setback(table, play);
  const live = !table.ended && !episode.result;
  return [
    trouble && el("p", { key: "setback", class: "banner bad words" }, trouble),
    live &&
      isClosing(episode) &&
      el(
        "p",
        { key: "closing", class: "banner warn" },
        "Last answers: accept the offer that stands, or there is no deal here.",
      ),
    el(
      "div",
      { key: `table ${table.id}`, class: "columns bargain" },
      el(
        "div",
        { class: "stack", ...(episode.tables.length === 1 && !episode.open && scene(table.made.length)) },
        live ? offers(table, play) : episode.rules.market && ending(table, play),
        talk(table, play),
      ),
      live && !isClosing(episode) && composer(table, play),
    ),
  ];
}

const belief = {
  form: (draft, episode) => [
    el("p", { class: "quiet" }, "Leave out any issue on which you believe nothing is agreed."),
    picker(draft, episode.facts, { group: "belief" }),
  ],
  read(draft, episode) {
    const terms = readTerms(draft, episode.facts);
    return Object.keys(terms).length > 0 && !hasFault(draft, episode.facts) ? terms : null;
  },
};

export default {
  episode: "negotiation",
  rolesAlike: true,
  rules,
  sheet,
  brief,
  moment,
  board,
  line,
  result,
  headline,
  awaits,
  nameOf,
  belief,
};
