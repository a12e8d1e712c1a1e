// The moments at which a page may have been cut off, and should not wait for a timer to find out.

/** Calls `act(true)` when the network returns, and `act(false)` when the page comes back into view. */
export function onWaking(act) {
  addEventListener("online", () => act(true));
  document.addEventListener("visibilitychange", () => document.hidden || act(false));
}
