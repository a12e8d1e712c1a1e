// Loads the modules that a game's manifest names, and their styles.
import { api } from "./api.js";
import { h } from "./dom.js";

/** The default export of a game's "page" or "panels", or undefined if it has no such part. */
export async function loadPart(game, part) {
  const url = (await api(`/games/${encodeURIComponent(game)}`))[part];
  return url ? (await import(url)).default : undefined;
}

/** `await loadStyles(new URL("page.css", import.meta.url))`, so that nothing is drawn without them. */
export function loadStyles(href) {
  return new Promise((done) => {
    document.head.append(h("link", { rel: "stylesheet", href, onload: done, onerror: done }));
  });
}
