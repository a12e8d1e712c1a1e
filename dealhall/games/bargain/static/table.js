// One table: the offers that stand, the making of one, and the talk.
import { button, chatField, count, el, form, plainNumber, transcript } from "/static/for-games/page.js";
import { hasFault, picker, readTerms, writeTerms } from "./picker.js";
import {
  bonusesEarned,
  delayCosts,
  isClosing,
  issuesOf,
  isWhole,
  noDeal,
  pointsFor,
  score,
  sum,
  worth,
  worthOfOwn,
} from "./points.js";
import { amount, nameOf, namesOf, own, showValue, signed } from "./words.js";

/** One pick serves all of a market's tables. */
export const pick = (play) => play.seat.draft("terms");
export const can = (play, table, type) => !table.ended && play.seat.can(table, type);

/** Who has yet to accept an offer. */
export function waitingFor(table, offer) {
  const last = table.events.findLast((event) => event.type === "accept" && event.offer === offer.offer);
  return last?.waiting ?? table.seats.filter((seat) => seat !== offer.seat);
}

function verdict(episode, value) {
  const lead = sum([value, -noDeal(episode)]);
  if (lead === 0) return el("span", { class: "badge warn" }, "The same as no deal");
  const words = `${plainNumber(Math.abs(lead))} ${lead > 0 ? "better" : "worse"} than no deal`;
  return el("span", { class: `badge ${lead > 0 ? "good" : "bad"}` }, words);
}

/** The question to ask before a move that could leave the person below no deal. */
function warning(episode, value, yes) {
  const [floor, { facts }] = [noDeal(episode), episode];
  const body = `It is worth ${amount(value, facts)} to you. With no deal you would get ${amount(floor, facts)}.`;
  return value < floor && { title: "This is worse than no deal", body, yes };
}

function comparison(episode, columns) {
  const { facts } = episode;
  const row = (name, cell, props) =>
    el(
      "tr",
      props,
      el("th", { scope: "row" }, own(name)),
      columns.map(({ terms }) => el("td", null, terms ? cell(terms) : "—")),
    );
  const issue = ([name]) => {
    const agreed =
      columns.length > 1 && columns.every(({ terms }) => terms && terms[name] === columns[0].terms[name]);
    const cell = (terms) => [
      own(showValue(terms[name])),
      " ",
      el("small", null, `(${plainNumber(pointsFor(facts, name, terms[name]))})`),
    ];
    return row(name, cell, { class: agreed ? "good" : null });
  };
  const bonus = (terms) => signed(sum(bonusesEarned(facts, terms).map((one) => one.points)));
  return el(
    "table",
    { class: "worths compared" },
    el(
      "thead",
      null,
      el(
        "tr",
        null,
        ["Issue", ...columns.map(({ title }) => title)].map((title) =>
          el("th", { scope: "col" }, own(title)),
        ),
      ),
    ),
    el(
      "tbody",
      null,
      issuesOf(facts).map(issue),
      facts.bonuses.length > 0 && row("Bonuses", bonus),
      delayCosts(facts) &&
        row("Delay", (terms) => signed(sum([worth(episode, terms), -score(facts, terms)]))),
    ),
    el(
      "tfoot",
      null,
      row("To you", (terms) => plainNumber(worth(episode, terms))),
    ),
  );
}

function whoHasAccepted(table, offer, title, episode) {
  const waiting = waitingFor(table, offer);
  const agreed = namesOf(
    table.seats.filter((seat) => !waiting.includes(seat)),
    episode,
  );
  return el(
    "p",
    { class: "quiet words" },
    `${title}: agreed by ${agreed}. It still needs ${namesOf(waiting, episode)}.`,
  );
}

export function offers(table, play) {
  const { episode } = play;
  const { theirs, mine } = table;
  const from = theirs && table.others.length > 1 ? `${nameOf(theirs.seat, episode)}’s offer` : "Their offer";
  const ours = mine?.stand_in ? "Your stand-in’s offer" : "Your offer";
  const value = theirs && worth(episode, theirs.terms);
  const answer = (type) => ({ type, offer: theirs.offer });
  const accepted = episode.open && theirs && !waitingFor(table, theirs).includes(episode.seat);
  const props = (type, off) => ({
    off: !theirs || off || !can(play, table, type),
    about: theirs?.offer ?? null,
    key: type,
  });
  const accept = () => play.bind(table, answer("accept"), warning(episode, value, "Accept it anyway"));
  return el(
    "section",
    {
      key: "offers",
      class: `card stack${theirs && play.awaits(table) ? " is-due" : ""}`,
      tabindex: -1,
      "aria-label": "Offers",
    },
    el("h2", null, "On the table"),
    theirs || mine
      ? comparison(episode, [
          { title: from, terms: theirs?.terms },
          { title: ours, terms: mine?.terms },
        ])
      : el("p", { key: "none", class: "quiet" }, "No offer stands."),
    table.others.length > 1 && [
      theirs && whoHasAccepted(table, theirs, from, episode),
      mine && whoHasAccepted(table, mine, ours, episode),
    ],
    theirs &&
      el(
        "div",
        { key: "answers", class: "row" },
        button(accepted ? "Accepted" : "Accept", accept, { class: "primary", ...props("accept", accepted) }),
        button("Reject", () => play.move(table, answer("reject")), props("reject")),
        verdict(episode, value),
      ),
    !isClosing(episode) && button("Make an offer ↓", toComposer, { class: "to-composer" }),
  );
}

function toComposer() {
  const composer = document.getElementById("composer");
  composer.focus({ preventScroll: true });
  composer.scrollIntoView();
}

/** A market's table that has ended, while others go on. */
export function ending(table, { episode }) {
  const { deal } = table;
  const open = episode.rules.market && !episode.result;
  return el(
    "section",
    { key: "ending", class: "card stack", tabindex: -1, "aria-label": "How this table ended" },
    el("h2", null, deal ? "Agreed" : "No deal here"),
    deal &&
      el(
        "p",
        null,
        "It is worth ",
        own(amount(worth(episode, deal.terms, deal.acceptance.turn), episode.facts)),
        " to you.",
      ),
    deal &&
      open &&
      el(
        "p",
        { class: "quiet" },
        "It is not final. Each of you keeps one deal at most, so go on at your other tables.",
      ),
  );
}

export function composer(table, play) {
  const { episode, seat } = play;
  const { facts } = episode;
  const [draft, words] = [pick(play), play.draft(table)];
  const terms = readTerms(draft, facts);
  const whole = isWhole(facts, terms);
  const value = worthOfOwn(episode, terms);
  const everywhere = episode.tables.filter((one) => can(play, one, "offer"));
  const missing = issuesOf(facts).length - Object.keys(terms).length;
  const question = whole && warning(episode, value, "Offer it anyway");

  function offer() {
    if (!whole || !can(play, table, "offer")) return;
    if (question) play.confirm(table, { type: "offer", terms }, question);
    else play.move(table, { type: "offer", terms });
  }

  function copy() {
    writeTerms(draft, table.theirs.terms, facts);
    seat.changed();
  }

  function toAll() {
    const text = !episode.open && !play.muted && words.text?.trim().toWellFormed();
    const moves = everywhere.map((one) => ({ type: "offer", table: one.id, terms, ...(text && { text }) }));
    seat.send(moves, words, text ? ["text"] : []);
  }

  return el(
    "section",
    { key: "composer", id: "composer", class: "card stack", tabindex: -1, "aria-label": "Make an offer" },
    el(
      "div",
      { class: "row" },
      el("h2", { class: "grow" }, "Make an offer"),
      button("Start from theirs", copy, { class: "small", off: !table.theirs }),
    ),
    form(
      { class: "stack" },
      offer,
      picker(draft, facts, { group: "offer", withPoints: true, offered: table.theirs?.terms }),
      el(
        "p",
        { class: "row total" },
        whole
          ? [
              el(
                "strong",
                null,
                "Worth ",
                own(amount(value, facts)),
                " to you",
                delayCosts(facts) && " after delay",
              ),
              verdict(episode, value),
            ]
          : hasFault(draft, facts)
            ? "That number is not allowed. See the range above."
            : `Choose on ${count(missing, "more issue")}.`,
      ),
      !episode.open && chatField(words, play, "Message with your offer", "Add a message (optional)"),
      el(
        "div",
        { class: "row" },
        button("Send this offer", null, { class: "primary", off: !whole || !can(play, table, "offer") }),
        episode.tables.length > 1 &&
          button("Send it to all", toAll, { off: !whole || Boolean(question) || everywhere.length === 0 }),
      ),
      !episode.open &&
        !seat.due(table) &&
        el("p", { class: "quiet" }, "You can send it when it is your turn."),
    ),
  );
}

export function talk(table, play) {
  const { episode } = play;
  const draft = play.draft(table);
  const words = !play.muted && Boolean(draft.text?.trim());
  const live = !table.ended && !episode.result;
  const body = episode.rules.market
    ? "This table closes for good. Your other tables go on."
    : `That ends it for everybody, and you get ${amount(noDeal(episode), episode.facts)}.`;
  const leave = () => play.confirm(table, { type: "leave" }, { title: "Walk away?", body, yes: "Walk away" });
  return el(
    "section",
    { key: "talk", class: "card stack conversation", tabindex: -1, "aria-label": "Talk" },
    el("h2", { class: "words" }, `Talk with ${namesOf(table.others, episode)}`),
    transcript(table, play, "Transcript"),
    live && [
      form(
        { key: "chat", class: "line" },
        () => episode.open && words && play.move(table, { type: "say" }),
        chatField(draft, play, "Message", episode.open ? "Message" : "Goes with your next move"),
        episode.open && button("Say", null, { off: !words || !can(play, table, "say") }),
      ),
      isClosing(episode) && el("p", { class: "quiet" }, "No more offers can be made."),
      el(
        "div",
        { key: "leave", class: "row" },
        button("Walk away", leave, { class: "small danger", off: !can(play, table, "leave") }),
      ),
    ],
  );
}
