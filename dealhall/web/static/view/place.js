// The place in the run that is on show. It lives in the link's fragment, so any link leads back to it.

export const FILTERS = ["q", "agent", "condition", "outcome", "finding"];
const FIELDS = ["episode", "move", "seat", "table", "evidence", ...FILTERS, "run", "key"];
const GAP_MS = 350; // Browsers ration changes to the history, and scrubbing makes many.

let listener = () => {};
let timer;
let written = -GAP_MS;

function read() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries([...FIELDS, "ticket"].map((field) => [field, given.get(field) ?? ""]));
}

export const place = read();

export function link(changes = {}) {
  const to = { ...place, ...changes };
  return `#${new URLSearchParams(FIELDS.filter((field) => to[field]).map((field) => [field, to[field]]))}`;
}

function write() {
  clearTimeout(timer);
  timer = undefined;
  written = performance.now();
  history.replaceState(null, "", link());
}

/** Changes the link and draws nothing. */
export function amend(changes) {
  for (const [field, value] of Object.entries(changes)) place[field] = String(value ?? "");
  if (performance.now() - written > GAP_MS) write();
  else timer ??= setTimeout(write, GAP_MS);
}

/** A small step, which Back does not retrace. */
export function slide(changes) {
  amend(changes);
  listener();
}

export function go(changes) {
  if (timer) write();
  if (link(changes) !== link()) history.pushState(null, "", link(changes));
  Object.assign(place, read());
  listener();
}

/** The attributes of a link. It keeps whatever else is on show when it is followed. */
export function leadsTo(changes) {
  const refresh = (event) => event.currentTarget.setAttribute("href", link(changes));
  return {
    href: link(changes),
    onpointerdown: refresh,
    onfocus: refresh,
    onclick(event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      go(changes);
    },
  };
}

export function atEpisode(episode) {
  return { episode, move: "", table: "", evidence: "", run: "" };
}

export function follow(draw) {
  listener = draw;
  addEventListener("popstate", () => {
    clearTimeout(timer);
    timer = undefined;
    Object.assign(place, read());
    draw();
  });
}
