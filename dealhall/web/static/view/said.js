// A move's words, with the terms that were read from them and the words that a finding quotes.

import { h } from "../shared/dom.js";
import { marked } from "./parts.js";
import { leadsTo } from "./place.js";

/** The steps of an examination's readings, by the id of their move. */
export function stepsOf(examination) {
  const steps = examination?.readings?.flatMap((reading) => reading.steps ?? []) ?? [];
  return new Map(steps.map((step) => [step.event, step]));
}

export function hasMarks(examination) {
  const { readings = [], marked = {} } = examination ?? {};
  return readings.some(({ steps }) => steps) || Object.keys(marked).length > 0;
}

/** Cuts the search's pieces again, at the ends of other pieces of the same text. */
function matchesWithin(pieces, searched) {
  const whole = (parts) => parts.join("");
  // A search may have normalised the text, and its places are then no longer the same.
  if (whole(searched) !== whole(pieces.map(({ text }) => text))) return pieces.map(({ text }) => [text]);
  let [index, used] = [0, 0];
  return pieces.map(({ text }) => {
    const parts = index % 2 ? [""] : [];
    for (let left = text.length; left; ) {
      const part = searched[index].slice(used, used + left);
      parts.push(part);
      left -= part.length;
      [index, used] = left ? [index + 1, 0] : [index, used + part.length];
    }
    return parts;
  });
}

function drawPieces(pieces, searched, step) {
  const matches = matchesWithin(pieces, searched);
  return pieces.map(({ terms, findings }, index) => {
    let piece = marked(matches[index]);
    if (terms.length) {
      const title = `Read as ${terms.map((term) => step.terms[term]).join("; ")}`;
      piece = h("span", { class: "term", title }, piece);
    }
    return findings.length
      ? h("span", { class: "quoted", "data-findings": findings.join(" ") }, piece)
      : piece;
  });
}

/** The reading stands under the words, and so needs no pointer to hover with. */
export function drawSaid(event, examination, step) {
  const pieces = examination?.marked?.[event.id];
  const said = pieces ? drawPieces(pieces, event.text, step) : marked(event.text);
  const own = (words) => h("bdi", { class: "words" }, words);
  const wordsOf = (term) => pieces.filter(({ terms }) => terms.includes(term)).map(({ text }) => text);
  const sources = (step?.terms.length > 1 ? step.terms : []).map(
    (terms, term) =>
      wordsOf(term).join("") !== terms &&
      h("li", null, h("q", null, own(wordsOf(term).join(""))), " as ", own(terms)),
  );
  const answered = step?.answers && { ...leadsTo({ move: step.answers }), "data-key": `answers ${event.id}` };
  return [
    h("p", { class: "said words", dir: "auto" }, said),
    step &&
      h(
        "p",
        { class: "aside read" },
        h("b", null, "Read:"),
        " ",
        own(step.words),
        answered && [" ", h("a", { ...answered, tabindex: -1 }, `from move ${step.answers}`)],
      ),
    sources.some(Boolean) && h("ul", { class: "aside sources" }, sources),
  ];
}
