// Steps, scrubs and plays through an episode, by pointer or by key.

import { count } from "../shared/format.js";
import { byId, say, show } from "./parts.js";
import { go, link, place, slide } from "./place.js";

const [scrub, play, copy, match] = ["scrub", "play", "copy", "match"].map(byId);

let scene;
let playing;

const hits = () => scene.steps.filter((event) => event.text?.length > 1 || event.note?.length > 1);

/** Position -1 is the whole episode. */
function moveTo(index) {
  const step = scene.steps[Math.max(-1, Math.min(index, scene.steps.length - 1))];
  slide({ move: step?.id });
}

function pause() {
  clearInterval(playing);
  playing = undefined;
  say(play, "Play");
}

function toggle() {
  if (playing) return pause();
  const last = () => scene.index >= scene.steps.length - 1;
  say(play, "Pause");
  playing = setInterval(
    () => (last() ? pause() : moveTo(scene.index + 1)),
    scene.steps.length > 100 ? 250 : 900,
  );
  moveTo(last() ? 0 : scene.index + 1);
}

function step(index) {
  pause();
  moveTo(index);
}

function onKey(event) {
  if (!scene || byId("stepper").hidden || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.target.closest("input, select, nav, .sideways")) return;
  const inside = event.target.closest("#stepper, #transcript li");
  const to = {
    ArrowLeft: scene.index - 1,
    ArrowRight: scene.index + 1,
    ...(inside && { ArrowUp: scene.index - 1, ArrowDown: scene.index + 1, Home: 0, End: scene.steps.length }),
  }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  step(to);
}

async function copyLink() {
  const address = new URL(link({ run: scene.episode.run }), location.href).href;
  try {
    await navigator.clipboard.writeText(address);
    say(copy, "Copied");
    setTimeout(() => say(copy, "Copy link"), 1500);
  } catch {
    prompt("Copy this link:", address);
  }
}

export function startStepper() {
  byId("back").addEventListener("click", () => step(scene.index - 1));
  byId("forward").addEventListener("click", () => step(scene.index + 1));
  scrub.addEventListener("input", () => step(scrub.valueAsNumber - 1));
  play.addEventListener("click", toggle);
  copy.addEventListener("click", copyLink);
  match.addEventListener("click", () => {
    go({ move: (hits().find((event) => event.id > Number(place.move)) ?? hits()[0]).id });
  });
  addEventListener("keydown", onKey);
}

export function drawStepper(next) {
  if (next?.episode.episode !== scene?.episode.episode) pause();
  scene = next;
  if (!scene) return;
  const { index, steps, current } = scene;
  const position = current ? `Step ${index + 1} of ${steps.length}` : `All ${count(steps.length, "event")}`;
  const sentence = current ? `${current.subject ?? ""} ${current.words} ${current.text?.join("") ?? ""}` : "";
  scrub.max = steps.length;
  scrub.value = index + 1;
  scrub.setAttribute("aria-valuetext", position);
  say(byId("position"), position);
  say(byId("spoken"), playing ? "" : sentence.trim());
  byId("back").setAttribute("aria-disabled", String(index < 0));
  byId("forward").setAttribute("aria-disabled", String(index >= steps.length - 1));
  say(match, `Next match (${hits().length})`);
  show(match, hits().length > 0);
}
