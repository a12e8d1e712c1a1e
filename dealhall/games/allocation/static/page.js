// The allocation game: two buyers talk, and then each commits a purchase from one pool.
import {
  button,
  chatField,
  count,
  el,
  form,
  guide,
  loadStyles,
  mover,
  named,
  problem,
  scene,
  setback,
  transcript,
} from "/static/for-games/page.js";
import {
  buyers,
  faults,
  isBlank,
  number,
  overdraft,
  planFields,
  readPlan,
  showPlan,
  writePlan,
} from "./plans.js";
import { cost, earns } from "./purchases.js";
import { result } from "./result.js";
import { brief, key, line, rules, sheet, talks } from "./words.js";

await loadStyles(new URL("page.css", import.meta.url));

const WHOLE = "Type whole numbers.";
const worth = (facts, terms) => count(earns(facts, terms), "point");

function talking(episode) {
  const over = episode.events.some(({ type }) => ["locked", "leave", "readback"].includes(type));
  return talks(episode) && !over && episode.turn < episode.turns;
}

const warnings = (terms, facts) => [...faults(terms, facts), overdraft(terms, facts)].filter(Boolean);

function proposal(table, play) {
  const { theirs } = table;
  const { facts } = play.episode;
  const answer = (type, tone) =>
    button(named(type), () => play.move(table, { type, offer: theirs.offer }), {
      class: tone,
      off: !play.seat.can(table, type),
      about: theirs.offer,
    });
  return el(
    "div",
    { key: "theirs", class: "banner stack" },
    el(
      "p",
      { class: "words" },
      `${named(theirs.seat)} proposes `,
      el("strong", null, showPlan(theirs.terms, facts)),
      `. You would earn ${worth(facts, theirs.terms)}. `,
      warnings(theirs.terms, facts).join(" "),
    ),
    el("div", { class: "row" }, answer("accept", "primary"), answer("reject", "")),
  );
}

/** While there is talk, news comes there. Then it comes with the purchase. */
const news = (table, episode) => scene(table.made.length, talking(episode));

function conversation(table, play) {
  const { episode, seat } = play;
  const draft = play.draft(table);
  const words = !play.muted && Boolean(draft.text?.trim());
  const end = { title: "End the talk?", body: "You will both then commit a purchase.", yes: "End the talk" };
  return el(
    "section",
    {
      key: "talk",
      class: "card stack conversation",
      tabindex: -1,
      "aria-label": "Talk",
      ...(talking(episode) && news(table, episode)),
    },
    el("h2", null, `Talk with ${named(episode.facts.partner)}`),
    transcript(table, play, "Transcript"),
    problem(talking(episode) && setback(table, play)),
    talking(episode) && [
      table.theirs && proposal(table, play),
      form(
        { key: "chat", class: "line" },
        () => words && play.move(table, { type: "say" }),
        chatField(draft, play, "Message", "Message"),
        button("Say", null, { off: !words || !seat.can(table, "say") }),
      ),
      el(
        "p",
        { class: "quiet" },
        "Saying something takes your turn. What you type also goes with any other move. ",
        table.deal ? "A plan stands agreed: next, commit your purchase." : "You can also propose a plan.",
      ),
      el(
        "div",
        { key: "other", class: "row" },
        button("Pass", () => play.move(table, { type: "say", text: "" }), {
          class: "small",
          off: !seat.can(table, "say"),
        }),
        button("End the talk", () => play.confirm(table, { type: "leave" }, end), {
          class: "small",
          off: !seat.can(table, "leave"),
        }),
      ),
    ],
  );
}

function planning(table, play) {
  const { seat } = play;
  const { facts } = play.episode;
  const draft = seat.draft("plan");
  const terms = readPlan(draft, buyers(facts), facts);
  const wrong = terms ? warnings(terms, facts) : [WHOLE];
  const ready = terms && !isBlank(draft);
  return el(
    "section",
    { key: "plan", class: "card stack", tabindex: -1, "aria-label": "Plan" },
    el("h2", null, "Propose a plan"),
    el(
      "p",
      { class: "quiet" },
      "Say how many units each of you should buy. A plan binds nobody, even once it is accepted.",
    ),
    form(
      { class: "stack" },
      () => ready && play.move(table, { type: "offer", terms }),
      planFields(draft, buyers(facts), facts, "Plan", "plan-preview"),
      el(
        "p",
        { id: "plan-preview", class: `preview ${wrong.length ? "fault" : "understood"}` },
        wrong.join(" "),
        ready && ` You would earn ${worth(facts, terms)}.`,
      ),
      button("Propose this plan", null, { off: !ready || !seat.can(table, "offer") }),
    ),
  );
}

function buying(table, play) {
  const { seat, episode } = play;
  const { facts } = episode;
  const made =
    table.events.find(({ type }) => type === "commit") ??
    (seat.sent(table)?.type === "commit" && seat.sent(table));
  const draft = seat.draft("purchase");
  const terms = readPlan(draft, facts.buys_for, facts);
  const refusals = terms ? faults(terms, facts) : [WHOLE];
  const agreed = table.deal?.terms;
  const ready = !refusals.length && !isBlank(draft);
  const locked = table.events.find((event) => event.type === "locked" && event.seat !== episode.seat);
  const commit = () => play.bind(table, { type: "commit", terms, silent: !talking(episode) });
  const copy = () => {
    writePlan(draft, agreed, facts);
    seat.changed();
  };

  function preview() {
    if (!ready) return refusals.join(" ");
    if (facts.buys_for.length > 1 || overdraft(terms, facts))
      return overdraft(terms, facts) ?? `You would earn ${worth(facts, terms)}.`;
    const clash = agreed && overdraft({ ...agreed, ...terms }, facts);
    const spent = `It costs ${number(cost(facts, terms[facts.you]))} of your ${number(facts.budget)}.`;
    return `${spent} You would earn ${worth(facts, terms)}, unless together you take more than the pool has.${clash ? ` Suppose that they buy as agreed. ${clash}` : ""}`;
  }

  return el(
    "section",
    {
      key: "buy",
      class: `card stack${play.awaits(table) && !talking(episode) ? " is-due" : ""}`,
      tabindex: -1,
      "aria-label": "Purchase",
      ...(!talking(episode) && news(table, episode)),
    },
    el("h2", null, facts.buys_for.length > 1 ? "Commit both purchases" : "Commit your purchase"),
    problem(!talking(episode) && setback(table, play)),
    el(
      "p",
      { key: "why", class: "quiet" },
      locked && `${named(locked.seat)} has committed a purchase, unseen. `,
      !talking(episode) && (talks(episode) ? "The talk is over. " : "There is no talk in this game. "),
      !made && "Type how many units to buy.",
    ),
    talks(episode) &&
      el(
        "p",
        { key: "agreed", class: `banner words ${agreed ? "tint" : "quiet"}` },
        agreed
          ? [
              "Agreed: ",
              el("strong", null, showPlan(agreed, facts)),
              ". This binds nobody: each of you buys only what you commit.",
            ]
          : "No plan stands agreed.",
      ),
    made
      ? el(
          "p",
          { key: "made", class: "words" },
          `${mover({ seat: episode.seat, ...made }, episode)} committed ${showPlan(made.terms, facts)}. Waiting for the other buyer.`,
        )
      : form(
          { class: "stack" },
          () => ready && seat.can(table, "commit") && commit(),
          planFields(draft, facts.buys_for, facts, "Purchase", "purchase-preview"),
          el(
            "p",
            { id: "purchase-preview", class: `preview ${refusals.length ? "fault" : "understood"}` },
            preview(),
          ),
          el(
            "div",
            { class: "row" },
            button("Commit", null, { class: "primary", off: !ready || !seat.can(table, "commit") }),
            agreed && button("Fill in my agreed part", copy),
          ),
          el(
            "p",
            { class: "quiet" },
            talking(episode) && episode.rules.readback
              ? "Nobody can commit until the talk is over."
              : `Committing is final${talking(episode) ? ", and ends the talk" : ""}.`,
          ),
        ),
  );
}

function board(play) {
  const { episode } = play;
  const [table] = episode.tables;
  return [
    !episode.result && guide("How to read the numbers above", key(episode)),
    el(
      "div",
      { key: "columns", class: "columns" },
      talks(episode) && conversation(table, play),
      !episode.result && [talking(episode) && planning(table, play), buying(table, play)],
    ),
  ];
}

const belief = {
  form: (draft, { facts }) => [
    planFields(draft, buyers(facts), facts, "Agreed"),
    !readPlan(draft, buyers(facts), facts) && el("p", { class: "preview fault" }, WHOLE),
  ],
  read: (draft, { facts }) => (isBlank(draft) ? null : readPlan(draft, buyers(facts), facts)),
};

export default {
  episode: "round",
  rules,
  sheet,
  brief,
  moment: (episode) => (talking(episode) ? `Turn ${episode.turn} of ${episode.turns - 1}` : "The purchase"),
  board,
  line,
  result,
  belief,
};
