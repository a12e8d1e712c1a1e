// The issues and their options, to read or to choose among.
import { choice, count, el } from "/static/for-games/page.js";

export function readDeal(draft, { facts }) {
  const chosen = Object.keys(facts.issues).map((issue) => [issue, draft[issue]]);
  return chosen.every(([, option]) => option !== undefined) ? Object.fromEntries(chosen) : null;
}

/** A scenario's file often gives an issue a name that only repeats its id. */
function heading(id, about) {
  if (!about) return id;
  return `${about}:`.toLowerCase().startsWith(`${id.toLowerCase()}:`) ? about : `${id}: ${about}`;
}

/** Each issue's options. With a `draft` they can be chosen. */
export function issues(facts, { draft, group, scored = true } = {}) {
  const issue = ([name, { about, options }], index) => {
    const option = ([id, text]) => {
      const label = el("span", { class: "words grow" }, el("b", null, id), text && ` ${text}`);
      const worth = scored && el("span", { class: "worth" }, count(facts.scores[name][id], "pt"));
      if (draft) return choice(draft, name, id, { group: `${group} ${index}` }, label, worth);
      return el("div", { class: "choice" }, label, worth);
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
