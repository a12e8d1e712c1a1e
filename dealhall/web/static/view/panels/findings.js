// What the analysis finds in the episode. Each finding leads to its evidence.

import { h } from "../../shared/dom.js";
import { spaced } from "../parts.js";
import { atEpisode, leadsTo, place } from "../place.js";

function drawFinding(finding, index, { episode }) {
  const events = finding.evidence.flatMap((id) => episode.events.find((event) => event.id === id) ?? []);
  const table = episode.tables.length > 1 ? (events[0]?.data.table ?? "") : "";
  const briefs = episode.seats.filter((seat) => finding.evidence.includes(seat.briefed) && seat.brief);
  const landing = (event, key) => ({
    ...leadsTo({ move: event?.id ?? "", evidence: index + 1, table }),
    "data-key": `${index} ${key}`,
  });
  return h(
    "li",
    { class: "finding", "aria-current": place.evidence === String(index + 1) },
    h(
      "a",
      landing(events[0], "whole"),
      h("b", null, spaced(finding.kind)),
      h("span", { class: "words" }, finding.explanation),
      finding.quotes.map((words) => h("q", { class: "words", dir: "auto" }, words)),
    ),
    briefs.map(({ seat, brief }) => h("p", { class: "quiet words" }, `The brief of ${seat}: ${brief}`)),
    h(
      "p",
      { class: "tags quiet" },
      "Evidence:",
      events.map((event) => h("a", { ...landing(event, event.id), class: "jump" }, event.id)),
      finding.twin &&
        h("a", { ...leadsTo(atEpisode(finding.twin)), class: "jump" }, `Episode ${finding.twin}`),
      finding.lost && h("span", { class: "badge bad" }, `lost ${finding.lost}`),
      finding.gained && h("span", { class: "badge" }, `gained ${finding.gained}`),
      finding.basis === "text" && h("span", { class: "badge" }, "read from text"),
    ),
  );
}

export const findings = {
  title: "Findings",
  draw(scene) {
    const { examination } = scene;
    const remark = (words) => h("p", { class: "quiet" }, words);
    if (!examination?.findings) return remark(examination?.unexamined ?? "Examining the episode…");
    const found = examination.findings.map((finding, index) => drawFinding(finding, index, scene));
    return [
      found.length
        ? h("ul", { class: "stack" }, found)
        : examination.checked && remark("None in this episode."),
      examination.caveat && remark(examination.caveat),
      examination.provisional &&
        remark("The run is unfinished, so comparisons with other episodes may add more."),
    ];
  },
};
