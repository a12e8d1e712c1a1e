// Follows a guarded address by polling, with the key that came in the page's link.

import { ApiError, api, request } from "./api.js";
import { onWaking } from "./waking.js";

const LATE_MS = 2000;
const PATIENCE_MS = 8000;
const UNANSWERED = "No answer came, but it may have been carried out. Look before you try again.";
const NO_ANSWER = [0, 502, 504, undefined]; // A proxy gives the 502 or 504.

/**
 * The page needs `#sign-in`, a form with an input and an alert, `#content` and `#offline`.
 * `show` is given each state, and never one older than the last.
 */
export function follow(path, everyMs, show) {
  const [signIn, content, offline] = ["sign-in", "content", "offline"].map((id) =>
    document.getElementById(id),
  );
  const input = signIn.querySelector("input");
  const name = new URL(path, location.href).pathname; // Each of a hall's events has its own key.
  let token = remembered(name);
  let asked = 0;
  let settled = 0; // An answer to this poll or an earlier one is stale, as after an action or a new key.
  let timer = null;

  function ask(reason) {
    stop();
    token = remembered(name, "");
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
    [timer, settled] = [null, asked];
  }

  function pollIn(ms) {
    clearTimeout(timer);
    timer = setTimeout(poll, ms);
  }

  /** A connection that has gone silent never fails, so a late poll is joined by another. */
  async function poll() {
    if (!/^[!-~]+$/.test(token)) return ask(token ? "That is not this event’s key." : "");
    if (asked - settled >= 2) offline.hidden = false;
    const mine = ++asked;
    pollIn(LATE_MS);
    const answer = await api(path, { token, signal: AbortSignal.timeout(PATIENCE_MS) }).catch((e) => e);
    if (mine <= settled) return;
    if (answer.status === 401) return ask("That is not this event’s key.");
    if (answer.status === 410) {
      stop();
      [offline.textContent, offline.className, offline.hidden] = ["This event is closed.", "banner", false];
      return;
    }
    const failed = answer instanceof Error;
    settled = mine;
    if (mine === asked) pollIn(failed ? 1000 : everyMs);
    if (failed) offline.hidden = false;
    else accept(answer);
  }

  function startOver() {
    stop();
    poll();
  }

  // Screens get mirrored, so the key leaves the address bar at once.
  function readLink() {
    if (location.hash.length > 1) {
      token = remembered(name, location.hash.slice(1));
      history.replaceState(null, "", location.pathname);
    }
    startOver();
  }

  signIn.addEventListener("submit", (event) => {
    event.preventDefault();
    token = remembered(name, input.value.trim().split("#").pop());
    input.value = "";
    startOver();
  });
  addEventListener("hashchange", readLink);
  onWaking(() => timer !== null && startOver());
  readLink();

  return {
    stop,
    get: (other) => request(other, { token }),
    async post(body) {
      // A browser repeats a request whose connection is cut. By this name, the server carries it out once.
      const named = `${path}?once=${crypto.getRandomValues(new Uint32Array(3)).join("-")}`;
      const signal = AbortSignal.timeout(2 * PATIENCE_MS);
      const state = await api(named, { token, body, signal }).catch((error) => {
        throw NO_ANSWER.includes(error.status) ? new ApiError(0, UNANSWERED) : error;
      });
      stop();
      pollIn(everyMs);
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
