// What the viewer shows beside the transcript. It is drawn again at every step.
import { h } from "/static/for-games/panels.js";

const split = {
  title: "The split",
  draw({ episode, past }) {
    const offer = past.find(({ data }) => data.type === "offer");
    if (!offer) return null;
    const { pot } = episode.seats.find((seat) => seat.facts).facts;
    const { gift } = offer.terms.data;
    return [
      h("meter", { max: pot, value: gift, "aria-label": "The gift", style: { width: "100%" } }),
      h("p", null, `The responder is offered ${gift} of ${pot}, or ${Math.round((100 * gift) / pot)}%.`),
    ];
  },
};

export default [split];
