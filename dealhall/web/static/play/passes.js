// How a browser shows that it has joined an event: by a pass, `{token, code}`, or by the key that it joined with.
import { inBrowser, inTab } from "./kept.js";

/** It is kept before it is first sent, so that a lost reply or a second tab makes no second person. */
export function keyFor(event) {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const fresh = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (!inBrowser.get(`key ${event}`)) inBrowser.set(`key ${event}`, fresh);
  return inBrowser.get(`key ${event}`);
}

export const passFor = (event) => inBrowser.get(event);

/** A tab stays the same person, though somebody else has since joined on this computer. */
export const lastPass = () => inTab.get("last") ?? inBrowser.get("last");

export function keepPass(event, pass) {
  inBrowser.set(event, pass);
  inBrowser.set("last", pass);
  inTab.set("last", pass);
}

export function dropPass(event) {
  keepPass(event, null);
  inBrowser.set(`key ${event}`, null);
}
