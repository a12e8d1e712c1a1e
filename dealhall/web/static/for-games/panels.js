// All that a game's viewer panels may import. These names are stable, and every other module is internal.
//
// The default export is a list of panels. Each has a `title`, and a `draw(scene)` that returns elements made
// with `h`, or null to stay hidden. It is called again at every step, with a scene from view/scene.js.
// A game with no panels of its own gets `votes` and `worth`.

export { h, svg } from "../shared/dom.js";
export { count, dollars, listed } from "../shared/format.js";
export { loadStyles } from "../shared/game.js";
export { chart, moments, span, ticks } from "../view/panels/chart.js";
export { grid, rowHead, short, whichTable } from "../view/panels/grid.js";
export { recordsOverBlock } from "../view/panels/series.js";
export { votes } from "../view/panels/votes.js";
export { worth } from "../view/panels/worth.js";
export { atEpisode, go, leadsTo } from "../view/place.js";
export { sideOf } from "../view/scene.js";
