// The viewer shows who voted how, what each proposal would have earned each party, and whom they trust.

import {
  atEpisode,
  chart,
  grid,
  h,
  loadStyles,
  recordsOverBlock,
  rowHead,
  short,
  sideOf,
  votes,
  worth,
} from "/static/for-games/panels.js";

await loadStyles(new URL("panels.css", import.meta.url));

const figure = (score) => score.toFixed(2);
const quiet = (words) => h("p", { class: "quiet words" }, words);

/** By episode and then by party, its last scores of the others. Any agent may have written the record. */
function scoresIn(records) {
  const episodes = new Map();
  for (const { episode, seat, data } of records) {
    const scores = Object.entries(data?.scores ?? {}).filter(
      ([other, score]) => other !== seat && typeof score === "number" && score >= 0 && score <= 1,
    );
    if (scores.length) episodes.set(episode, new Map(episodes.get(episode)).set(seat, new Map(scores)));
  }
  return episodes;
}

function course(scene, episodes) {
  const { episode, table } = scene;
  const pointsOf = (seat) =>
    [...episodes].flatMap(([number, parties]) => {
      const given = [...parties.values()].flatMap((scores) => scores.get(seat) ?? []);
      const y = given.reduce((sum, score) => sum + score, 0) / given.length;
      return given.length ? { x: number, y, to: atEpisode(number), deal: number === episode.episode } : [];
    });
  const paths = table.seats
    .map((seat) => ({
      name: seat + (scene.seat(seat).role === "blocker" ? " (blocker)" : ""),
      side: sideOf(table, seat),
      points: pointsOf(seat),
    }))
    .filter(({ points }) => points.length);
  if (!paths.length) return null;
  const whose = episode.seat ? `The trust of ${episode.seat}` : "The others' mean trust";
  const name = `${whose} in each party, from 0 to 1, after each episode of the block.`;
  return [
    quiet(`${name} Rings mark this one.`),
    chart({ name, paths, format: figure, scene, finest: 0.1, range: [0, 1], along: "episode" }),
  ];
}

function matrix({ table }, parties) {
  const cell = (score) =>
    h("td", { style: { "--share": `${100 * (score ?? 0)}%` } }, score === undefined ? "" : figure(score));
  const rows = table.seats
    .filter((seat) => parties.has(seat))
    .map((seat) =>
      h(
        "tr",
        null,
        rowHead(short(seat)),
        table.seats.map((other) => cell(parties.get(seat).get(other))),
      ),
    );
  const heads = [h("span", { class: "unseen" }, "Party"), ...table.seats.map(short)];
  return [
    quiet("After this episode: the trust of each party (down) in each other (across)."),
    grid("Trust by party", heads, rows, "trust"),
  ];
}

const trust = {
  title: "Trust",
  draw(scene) {
    const episodes = scoresIn(recordsOverBlock(scene, "trust"));
    if (!episodes.size || !scene.table) return null;
    const parties = episodes.get(scene.episode.episode);
    return [course(scene, episodes), parties && matrix(scene, parties)];
  },
};

export default [votes, worth, trust];
