// Who has joined: the searchable list, and the dialog about one person.

import { h } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { patch } from "../shared/patch.js";
import { badge, button, byId } from "./parts.js";

const STAGES = {
  rules: ["Reading the rules", ""],
  lobby: ["Ready", "good"],
  playing: ["Playing", "tint"],
  survey: ["In the survey", "tint"],
  done: ["Done", "good"],
  idle: ["Made no move", "warn"],
  timed_out: ["Timed out", ""],
  screened_out: ["Failed the check", "warn"],
  removed: ["Removed", "bad"],
  quit: ["Quit", ""],
};
const takesPart = (one) => ["rules", "lobby", "playing", "survey"].includes(one.stage);
const isAway = (one) => takesPart(one) && !one.present;
const FILTERS = {
  all: ["Everyone", () => true],
  away: ["Away", isAway],
  awaited: ["Awaited", (one) => one.awaited],
  stand_in: ["With a stand-in", (one) => one.stand_in],
  muted: ["Muted", (one) => one.muted],
  ...Object.fromEntries(
    Object.entries(STAGES).map(([stage, [label]]) => [stage, [label, (one) => one.stage === stage]]),
  ),
};

byId("filter").append(...Object.entries(FILTERS).map(([value, [label]]) => h("option", { value }, label)));

export function drawPeople({ people }) {
  const sought = byId("search").value.trim().toLowerCase();
  const shown = people.filter(FILTERS[byId("filter").value][1]).filter((one) => matches(one, sought));
  const present = people.filter((one) => one.present).length;
  const part = shown.length < people.length && `, ${shown.length} shown`;
  patch(byId("headcount"), `${people.length} joined, ${present} present`, part);
  const nobody = people.length ? "Nobody matches." : "People appear here as they join.";
  patch(
    byId("people"),
    shown.length ? table(shown, byId("ids").checked) : h("p", { class: "quiet" }, nobody),
  );
}

function matches(one, sought) {
  const exact = [`${one.number}`, `market ${one.market}`].includes(sought);
  return exact || [one.name, one.participant, one.code].some((text) => text?.toLowerCase().includes(sought));
}

function table(people, withIds) {
  const head = (text, name) => h("th", { scope: "col", class: name }, text);
  const acts = h("span", { class: "unseen" }, "Actions");
  return h(
    "table",
    null,
    h(
      "thead",
      null,
      h(
        "tr",
        null,
        head("No.", "n"),
        head("Name"),
        head("Stage", "stage"),
        head("Seat", "seat"),
        head(acts, "acts"),
      ),
    ),
    h(
      "tbody",
      null,
      people.map((one) => row(one, withIds)),
    ),
  );
}

function row(one, withIds) {
  return h(
    "tr",
    { "data-key": one.number },
    h("td", { class: "quiet" }, `${one.number}`),
    h(
      "th",
      { scope: "row" },
      h("div", { class: "name words", title: one.name }, one.name),
      withIds && ids(one),
    ),
    h("td", null, badges(one)),
    h("td", { class: "seat quiet" }, place(one)),
    h(
      "td",
      { class: "acts" },
      takesPart(one) && muteButton(one, { class: "small mute", named: true }),
      button("More", "person", {
        about: one.number,
        class: "small",
        "aria-haspopup": "dialog",
        "aria-label": `More about ${one.name}`,
      }),
    ),
  );
}

function ids({ participant, code }) {
  const line = (label, text) => text && h("div", { class: "quiet words" }, `${label} ${text}`);
  return [line("Id", participant), line("Code", code)];
}

function badges(one) {
  const [stage, tone] = STAGES[one.stage];
  return [
    badge(stage, isAway(one) ? "" : tone),
    isAway(one) && badge("Away", "bad"),
    one.awaited && badge("Awaited", "warn"),
    one.idle && badge("Idle", "warn"),
    one.stand_in && badge("Stand-in", "warn"),
    one.muted && badge("Muted", "warn"),
  ];
}

// The alias is left out: on a mirrored screen it would tell players whom they face.
function place({ market, role }) {
  return market === null ? null : `Market ${market}${role ? `, ${role}` : ""}`;
}

function muteButton(one, { named, ...props } = {}) {
  const [label, deed] = one.muted ? ["Unmute", "unmute"] : ["Mute", "mute"];
  const name = named ? `${label} ${one.name}` : null;
  return button(label, deed, { about: one.number, key: "mute", "aria-label": name, ...props });
}

/** `linkShown` is whether the host has asked to see the rejoin link, which is the person's key. */
export function drawPerson(one, linkShown) {
  const about = one.number;
  const deed = (key, control, words) =>
    h("div", { class: "deed", "data-key": key }, control, h("p", { class: "quiet" }, words));
  patch(
    byId("about"),
    h(
      "div",
      { class: "row" },
      h("h2", { id: "person-name", class: "words grow" }, one.name),
      button("Done", "dismiss", { class: "small" }),
    ),
    h("p", { class: "row" }, badges(one), h("span", { class: "quiet" }, place(one))),
    one.market !== null && h("p", { class: "quiet" }, `They have made ${count(one.moves, "move")}.`),
    byId("ids").checked && ids(one),
    deed("mute", muteButton(one, { off: !takesPart(one) }), "A muted person plays on, but cannot chat."),
    deed(
      "stand-in",
      button("Seat a stand-in", "standIn", { about, off: one.stage !== "playing" || one.stand_in }),
      "A program plays their seat until they come back. The results say so.",
    ),
    deed(
      "link",
      button(linkShown ? "Hide rejoin link" : "Show rejoin link", "toggleLink"),
      "It brings them back on another device. Whoever has it can play as them.",
    ),
    linkShown &&
      h(
        "div",
        { class: "row banner", "data-key": "shown" },
        h("code", { class: "link grow" }, one.rejoin_url),
        button("Copy", "copyRejoin", { about, class: "small" }),
      ),
    deed(
      "remove",
      button("Remove", "remove", { about, class: "danger", off: !takesPart(one) }),
      "They leave the event for good.",
    ),
  );
}
