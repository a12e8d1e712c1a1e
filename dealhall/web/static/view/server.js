// Asks the viewer's server, with the link's key or else the last one that worked in this browser.

import { api } from "../shared/api.js";
import { amend, place } from "./place.js";

const STORED = "dealhall-view-key";

/** In a hall, the number of the game on show. It has one view for anybody, and no key. */
export const replay = document.getElementById("replay")?.dataset.game;

let proven;

function stored(key) {
  try {
    if (key) localStorage.setItem(STORED, key);
    return localStorage.getItem(STORED);
  } catch {
    return null; // Storage is switched off, and the link's key must do.
  }
}

/** A new key is a new server, which may hold another run, so nothing on show can be kept. */
function accept(key) {
  stored(key);
  if (proven && proven !== key) location.reload();
  proven = key;
}

export async function redeemTicket() {
  if (!place.ticket) return;
  const { key } = await api("api/key", { token: place.ticket, body: {} }).catch(() => ({}));
  amend({ key, ticket: "" });
}

export async function ask(what, query = {}, signal = undefined) {
  const asked = `${what}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`;
  if (replay) return api(`../api/games/${replay}/${asked}`, { signal });
  const path = `api/${asked}`;
  const key = place.key;
  try {
    const answer = await api(path, { token: encodeURIComponent(key), signal });
    accept(key);
    return answer;
  } catch (error) {
    const last = stored();
    if (error.status !== 401 || !last || last === key) throw error;
    const answer = await api(path, { token: last, signal });
    amend({ key: last });
    accept(last);
    return answer;
  }
}
