// Tells screen readers what has happened, a little at a time.
import { h } from "../shared/dom.js";
import { clipped } from "../shared/format.js";

const GATHER_MS = 700;
const MOST = 4;
const log = document.getElementById("news");
let gathered = [];

function speak() {
  const skipped = gathered.length - MOST;
  const words = [skipped > 0 && `${skipped} earlier updates.`, ...gathered.slice(-MOST)].filter(Boolean);
  gathered = [];
  log.append(h("p", null, words.join(" ")));
  while (log.children.length > 5) log.firstChild.remove();
}

export function announce(sentence) {
  if (gathered.push(clipped(sentence, 500)) === 1) setTimeout(speak, GATHER_MS);
}

const said = new Map();

/** Announces a standing fact when it changes. */
export function announceChange(topic, sentence) {
  if (sentence && said.get(topic) !== sentence) announce(sentence);
  said.set(topic, sentence);
}
