// Follows a guarded address by polling, with the key that came in the page's link.

import { api, request } from "./api.js";

const PATIENCE_MS = 8000;

/**
 * The page needs `#sign-in`, a form with an input and an alert, `#content` and `#offline`.
 * `show` is given each state, and never one older than the last.
 */
export function follow(path, everyMs, show) {
  const [signIn, content, offline] = ["sign-in", "content", "offline"].map((id) =>
    document.getElementById(id),
  );
  const input = signIn.querySelector("input");
  let token = remembered(path);
  let era = 0; // An answer from before the latest action, or the latest key, is stale.
  let timer;

  function ask(reason) {
    token = remembered(path, "");
    signIn.querySelector("[role=alert]").textContent = reason;
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    [signIn.hidden, content.hidden, offline.hidden] = [false, true, true];
    input.focus();
  }

  function accept(state) {
    [signIn.hidden, content.hidden, offline.hidden] = [true, false, true];
    show(state);
  }

  function stop() {
    clearTimeout(timer);
    return ++era;
  }

  async function poll() {
    const mine = stop();
    if (!/^[!-~]+$/.test(token)) return ask(token ? "That is not this event’s key." : "");
    const answer = await api(path, { token, signal: AbortSignal.timeout(PATIENCE_MS) }).catch((e) => e);
    if (mine !== era) return;
    if (answer.status === 401) return ask("That is not this event’s key.");
    const failed = answer instanceof Error;
    timer = setTimeout(poll, failed ? 1000 : everyMs);
    if (failed) offline.hidden = false;
    else accept(answer);
  }

  // Screens get mirrored, so the key leaves the address bar at once.
  function readLink() {
    if (location.hash.length > 1) {
      token = remembered(path, location.hash.slice(1));
      history.replaceState(null, "", location.pathname);
    }
    poll();
  }

  signIn.addEventListener("submit", (event) => {
    event.preventDefault();
    token = remembered(path, input.value.trim().split("#").pop());
    input.value = "";
    poll();
  });
  addEventListener("hashchange", readLink);
  readLink();

  return {
    stop,
    get: (other) => request(other, { token }),
    async post(body) {
      const state = await api(path, { token, body, signal: AbortSignal.timeout(2 * PATIENCE_MS) });
      stop();
      timer = setTimeout(poll, everyMs);
      accept(state);
    },
  };
}

/** Stores `value` for this tab, if there is one. A browser that refuses storage just forgets on a refresh. */
function remembered(name, value) {
  try {
    if (value !== undefined) sessionStorage.setItem(name, value);
    return sessionStorage.getItem(name) ?? "";
  } catch {
    return value ?? "";
  }
}
