// The debrief: the game's slides, then everybody's terms, then the standings.

import { h } from "../shared/dom.js";
import { patch } from "../shared/patch.js";
import { listsThatFit, sideBySide } from "./paging.js";
import { drawGroups, pagesOfGroups } from "./standings.js";
import { allOutcomes, outcomeRow } from "./terms.js";

const RETRY_MS = 3000;
const HEADING_REM = 2.6;

const byId = (id) => document.getElementById(id);
let wanted = null;
let slides = null;
let fault = null;
let at = 0;

/** Fetches the slides whenever the state names another version of them. */
export async function followDebrief({ debrief: version }, server, draw) {
  if (version === wanted) return;
  [wanted, slides, fault] = [version, null, null];
  if (!version) return;
  try {
    const answer = await (await server.get("api/watch/debrief")).json();
    if (version === wanted) slides = answer.slides;
  } catch (error) {
    if (version === wanted) fault = error.message;
    setTimeout(() => {
      if (fault) wanted = null;
    }, RETRY_MS);
  }
  draw();
}

export function turnSlide(step) {
  at += step;
}

export function drawDebrief(state) {
  byId("pager").hidden = !slides;
  if (!slides) return patch(byId("debrief"), h("p", { role: "status" }, fault ?? "Drawing the debrief…"));
  const box = byId("debrief");
  const terms = listsThatFit(box, allOutcomes(state), outcomeRow, { spare: HEADING_REM });
  const pages = [
    ...slides.map((slide) => () => patch(box, h("img", { src: slide.image, alt: slide.words }))),
    ...terms
      .filter((list) => list.length > 0)
      .map((list) => () => patch(box, h("h2", null, "The terms"), sideBySide([list], outcomeRow))),
    ...pagesOfGroups(state).map((page) => () => drawGroups(box, page, state.unit)),
  ];
  at = Math.max(0, Math.min(at, pages.length - 1));
  pages[at]?.();
  patch(byId("page"), `Slide ${at + 1} of ${pages.length}`);
}
