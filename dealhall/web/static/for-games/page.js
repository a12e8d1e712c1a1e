// All that a game's page for people may import. These names are stable, and every other module is internal.
//
// The page's default export has:
//
//   episode               What an episode is called, such as "day".
//   rules(room, episode)  The rules in plain words. Before seating there is no episode. Write them from
//                         `rulesInForce(room, episode)`: each paragraph or point that appears only with the
//                         episode is shown to the person when they are seated.
//   brief(play)           The brief in compact form. It stays in view.
//   sheet(episode)        Optional: the brief in full. It is read before play, and `play.showSheet()` opens it.
//   moment(episode)       How far the episode has got, such as "Turn 3 of 12".
//   board(play)           The tables and their forms.
//   line(event, episode)  An event as a sentence, for transcripts and screen readers, or null.
//   result(episode)       Why the episode ended as it did, and the `sums` of the payoff, which is shown above.
//   headline(episode)     Optional: a result's heading, in place of the payoff.
//   awaits(table, play)   Optional, for an open floor: whether a table waits on the person.
//   nameOf(seat, episode) Optional: what a seat is called, in place of its alias.
//   rolesAlike            Optional: true if practice is the same in every role.
//   refusal(event)        Optional: a refusal's message, reworded.
//   belief                Optional: `form(draft, episode)` is a blank form of terms, and
//                         `read(draft, episode)` gives them, or null while it is not filled in.
//
// Views return elements made with `el`, and are called again at every change and keystroke.
// `play` is a Play (play/play.js), and `episode` an Episode (play/episode.js). A plain button needs only
//
//   button("Pass", () => play.move(table, { type: "say", text: "" }), { off: !play.seat.can(table, "say") })

export {
  button,
  choice,
  facts,
  field,
  form,
  guide,
  named,
  points,
  problem,
  strong,
  sums,
} from "../play/controls.js";
export { el } from "../play/redraw.js";
export { rulesInForce } from "../play/rules.js";
export { inView, scene } from "../play/scene.js";
export { chatField, mover, setback, transcript, who } from "../play/transcript.js";
export { clipped, count, dollars, listed, plainNumber } from "../shared/format.js";
export { loadStyles } from "../shared/game.js";
