// The invitation, the standing announcement, the settings and the programs.

import { h } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { isLive } from "../shared/markets.js";
import { patch } from "../shared/patch.js";
import { badge, button, byId } from "./parts.js";
import { standInRows } from "./stand_ins.js";

export function drawSide(state) {
  patch(byId("invitation"), invitation(state));
  patch(
    byId("announced"),
    state.announcement
      ? [
          h("span", { class: "words grow", dir: "auto" }, state.announcement),
          button("Clear", "clear", { class: "small", "aria-label": "Clear the announcement" }),
        ]
      : null,
  );
  byId("programs-card").hidden = state.programs.length + state.stand_ins.length === 0;
  patch(byId("programs"), [...programs(state), ...standInRows(state)]);
}

/** Writing to a select closes it, so only a value that differs is written. */
export function drawSettings({ settings }) {
  for (const input of byId("settings").elements) {
    const property = input.type === "checkbox" ? "checked" : "value";
    if (input[property] !== settings[input.name]) input[property] = settings[input.name];
  }
}

function invitation({ ended, locked, qr, room, join_url: link, local_only: local, id_query: query }) {
  if (ended) return h("p", { class: "quiet" }, "The event has ended, so nobody else can join.");
  return [
    h(
      "div",
      { class: `row ${locked ? "banner warn" : ""}` },
      h(
        "span",
        { class: "grow" },
        locked
          ? "Nobody new can join. Those who are in can come back."
          : query
            ? "Each person needs a link with their participant id."
            : "Anybody with the code can join.",
      ),
      button(locked ? "Unlock the room" : "Lock the room", locked ? "unlock" : "lock", {
        key: "lock",
        class: "small",
      }),
    ),
    !query &&
      h(
        "div",
        { class: "invitation" },
        h("img", { src: qr, alt: "QR code of the link to join" }),
        h("div", null, h("p", { class: "quiet" }, "Room code"), h("p", { class: "room" }, room)),
      ),
    query
      ? h("code", { class: "link" }, link + query)
      : h("a", { class: "link", href: link, target: "_blank", rel: "noopener" }, link),
    h(
      "div",
      { class: "row" },
      button("Copy link", "copyJoin", { class: "small" }),
      button("Copy projector link", "copyWatch", { class: "small" }),
    ),
    local &&
      h(
        "p",
        { class: "banner warn" },
        h("strong", null, "This link works on this machine alone."),
        " For phones and other computers, see ",
        h("code", null, "--host"),
        " in docs/guides/online.md.",
      ),
  ];
}

function programs({ programs: all, markets, forecast }) {
  const needed = markets.filter(isLive).length + forecast.markets;
  return all.map(({ name, role, connected, capacity }) =>
    h(
      "li",
      null,
      h(
        "div",
        { class: "row" },
        h("span", { class: "words grow" }, name, " ", h("span", { class: "quiet" }, role)),
        connected ? badge("Connected", "good") : badge("Not in yet", "warn"),
      ),
      connected &&
        capacity < needed &&
        h(
          "p",
          { class: "banner warn" },
          `It plays ${count(capacity, "market")} at a time, so the ${needed} markets take turns.`,
        ),
    ),
  );
}
