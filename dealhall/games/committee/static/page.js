// The committee: parties take turns to propose a deal of several issues, and the others vote.
import {
  button,
  chatField,
  choice,
  el,
  form,
  listed,
  loadStyles,
  named,
  setback,
  transcript,
  who,
} from "/static/for-games/page.js";
import { against, brief, lastTally, line, result, rules, score, showDeal, verdict } from "./words.js";

await loadStyles(new URL("page.css", import.meta.url));

/** The proposal that is being voted on. */
function proposal(episode) {
  const last = episode.events.findLast(({ type }) => type === "offer" || type === "tally");
  return last?.type === "offer" ? last : null;
}

/** A proposer who says nothing skips the vote, so the next turn is a round later. */
function round(episode) {
  return Math.min(
    episode.rules.rounds,
    proposal(episode) ? Math.ceil(episode.turn / 2) : Math.floor(episode.turn / 2) + 1,
  );
}

function readDeal(draft, { facts }) {
  const chosen = Object.keys(facts.issues).map((issue) => [issue, draft[issue]]);
  return chosen.every(([, option]) => option !== undefined) ? Object.fromEntries(chosen) : null;
}

/** A scenario's file often gives an issue a name that only repeats its id. */
function heading(id, about) {
  if (!about) return id;
  return `${about}:`.toLowerCase().startsWith(`${id.toLowerCase()}:`) ? about : `${id}: ${about}`;
}

/** Each issue's options. With a `draft` they can be chosen, and otherwise those of `shown` are marked. */
function issues(facts, { draft, group, shown, scored = true }) {
  const issue = ([name, { about, options }], index) => {
    const option = ([id, text]) => {
      const label = el("span", { class: "words grow" }, el("b", null, id), text && ` ${text}`);
      const worth = scored && el("span", { class: "worth" }, `${facts.scores[name][id]} pts`);
      if (draft) return choice(draft, name, id, { group: `${group} ${index}` }, label, worth);
      const marked = shown?.[name] === id;
      return el(
        "div",
        { class: `choice${marked ? " marked" : ""}` },
        marked && el("span", { class: "unseen" }, "Proposed: "),
        label,
        worth,
      );
    };
    return el(
      "fieldset",
      null,
      el("legend", { class: "words" }, `Issue ${heading(name, about)}`),
      el("div", { class: "issue" }, Object.entries(options).map(option)),
    );
  };
  return Object.entries(facts.issues).map(issue);
}

function proposing(table, play) {
  const { episode, seat } = play;
  const draft = seat.draft("deal");
  const terms = readDeal(draft, episode);
  return form(
    { key: "propose", class: "stack" },
    () => terms && play.move(table, { type: "offer", terms }),
    el("h2", null, "Propose a deal"),
    issues(episode.facts, { draft, group: "deal" }),
    el(
      "p",
      { class: "preview understood", role: "status" },
      terms ? `If it passes you earn ${against(episode.facts, terms)}.` : "Choose one option on each issue.",
    ),
    el(
      "div",
      { class: "line" },
      chatField(play.draft(table), play, "Your public reason", "Your public reason (optional)"),
      button("Propose", null, { class: "primary", off: !terms || !seat.can(table, "offer") }),
    ),
  );
}

function voting(table, play) {
  const { episode, seat } = play;
  const { facts } = episode;
  const offer = proposal(episode);
  const sent = seat.sent(table);
  const vote = (label, type, act, tone) =>
    button(label, () => act.call(play, table, { type, offer: offer.offer }), {
      class: tone,
      off: !seat.can(table, type),
      about: offer.offer,
    });
  const proposer = facts.order[(round(episode) - 1) % facts.order.length];
  const title = offer
    ? `${who(offer.seat, episode)} proposed ${showDeal(offer.terms)}`
    : `Waiting for ${named(proposer)} to propose`;
  return el(
    "div",
    { key: "vote", class: "stack" },
    el("h2", { class: "words" }, episode.result ? "Your points" : title),
    offer &&
      el(
        "p",
        { key: "worth", class: `banner ${score(facts, offer.terms) < facts.threshold ? "warn" : "good"}` },
        `If it passes you earn ${against(facts, offer.terms)}.`,
      ),
    offer &&
      offer.seat !== episode.seat &&
      el(
        "div",
        { key: "votes", class: "row votes" },
        chatField(play.draft(table), play, "Your public reason", "Your public reason (optional)"),
        vote("Vote for", "accept", play.bind, "primary"),
        vote("Vote against", "reject", play.move, ""),
      ),
    offer &&
      sent &&
      el(
        "p",
        { key: "sent", class: "quiet" },
        `You voted ${sent.type === "accept" ? "for" : "against"}. Votes are shown once all are in.`,
      ),
    issues(facts, { shown: offer?.terms ?? (episode.result?.matched ? lastTally(episode).terms : null) }),
  );
}

function parties(episode) {
  const { facts } = episode;
  const tally = lastTally(episode);
  const row = (seat) => {
    const { name, cares_about: cares } = facts.parties[seat];
    const vote = tally && (tally.for.includes(seat) ? ["good", "For"] : ["bad", "Against"]);
    return el(
      "tr",
      null,
      el(
        "th",
        { scope: "row", class: "words" },
        who(seat, episode),
        name && ` (${name})`,
        facts.veto.includes(seat) && [" ", el("span", { class: "badge" }, "veto")],
      ),
      el("td", { class: "words" }, listed(cares) || "Nothing"),
      el("td", null, vote ? el("span", { class: `badge ${vote[0]}` }, vote[1]) : "—"),
    );
  };
  return el(
    "section",
    { key: "tally", class: "card stack", "aria-label": "Tally" },
    el("h2", null, "The tally"),
    el(
      "p",
      { class: "words" },
      tally ? `${showDeal(tally.terms)}. ${verdict(tally, episode)}` : "There has been no vote yet.",
    ),
    el(
      "table",
      null,
      el(
        "thead",
        null,
        el(
          "tr",
          null,
          ["In order of proposing", "Cares most about", "Last vote"].map((name) =>
            el("th", { scope: "col" }, name),
          ),
        ),
      ),
      el("tbody", null, facts.order.map(row)),
    ),
  );
}

function board(play) {
  const { episode } = play;
  const { background, goal, opening } = episode.facts;
  const [table] = episode.tables;
  const trouble = setback(table, play);
  const story = [
    background,
    goal,
    opening && Object.keys(opening).length > 0 && `The deal first suggested is ${showDeal(opening)}.`,
  ].filter(Boolean);
  return [
    trouble && el("p", { key: "setback", class: "banner bad words" }, trouble),
    story.length > 0 &&
      el(
        "details",
        { key: "story", class: "card past", open: true },
        el("summary", null, "Background and your goal"),
        el("p", { class: "words" }, story.join("\n\n")),
      ),
    el(
      "div",
      { key: "columns", class: "columns" },
      el(
        "section",
        { class: `card${play.awaits(table) ? " is-due" : ""}`, tabindex: -1, "aria-label": "The deal" },
        table.ask?.legal.includes("offer") ? proposing(table, play) : voting(table, play),
      ),
      el(
        "div",
        { class: "stack" },
        parties(episode),
        el(
          "section",
          { key: "talk", class: "card stack conversation" },
          el("h2", null, "The meeting so far"),
          transcript(table, play, "Transcript"),
        ),
      ),
    ),
  ];
}

export default {
  episode: "meeting",
  rules,
  brief,
  moment: (episode) => `Proposal ${round(episode)} of ${episode.rules.rounds}`,
  board,
  line,
  result,
  belief: {
    form: (draft, { facts }) => issues(facts, { draft, group: "belief", scored: false }),
    read: readDeal,
  },
};
