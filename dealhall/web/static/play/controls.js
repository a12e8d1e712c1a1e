// Buttons, forms and fields, made so that one press does one thing.
import { firstOf } from "../shared/format.js";
import { el } from "./redraw.js";

/** Drops the second click of a double click, and the repeats of a held Enter, wherever they land. */
export function guardPresses() {
  const drop = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const onClick = (event) =>
    event.detail > 1 && event.target.closest("button:not([data-repeats])") && drop(event);
  const onKey = (event) =>
    event.repeat && event.key === "Enter" && !event.target.matches("textarea") && drop(event);
  addEventListener("click", onClick, true);
  addEventListener("keydown", onKey, true);
}

/**
 * A button that is `off` keeps its focus. One that is `about` something, such as an offer's id, does nothing
 * if that changed between press and release. With no `act`, it submits its form.
 */
export function button(label, act, { off = false, about, ...props } = {}) {
  const subject = off ? null : about;
  return el(
    "button",
    {
      type: act ? "button" : "submit",
      key: typeof label === "string" ? label : "",
      "aria-disabled": off || null,
      "data-answers": about !== undefined,
      onpointerdown: (event) => Object.assign(event.currentTarget, { pressed: { subject } }),
      onkeydown: (event) => {
        if (!event.repeat) event.currentTarget.pressed = { subject };
      },
      onclick: (event) => {
        const { pressed } = event.currentTarget;
        event.currentTarget.pressed = null;
        if (off || (about !== undefined && pressed && pressed.subject !== about)) event.preventDefault();
        else act?.();
      },
      ...props,
    },
    label,
  );
}

const places = new WeakMap();

/** Whether a button that is `about` something has moved since the last look, perhaps to where another was. */
export function answersMoved() {
  const moved = [...document.querySelectorAll("[data-answers]")].filter((node) => {
    const [before, now] = [places.get(node), node.getBoundingClientRect().top + scrollY];
    places.set(node, now);
    return Math.abs(now - before) > 8;
  });
  return moved.length > 0;
}

export function form(props, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return el("form", { ...props, onsubmit }, children);
}

/** Takes back as much of what was just typed or pasted as is over the limit. */
function keepWithin(input, most) {
  const { value, selectionEnd } = input;
  if ([...value].length <= most) return;
  const after = value.slice(selectionEnd);
  const before = firstOf(value.slice(0, selectionEnd), Math.max(0, most - [...after].length));
  input.value = before + after;
  input.setSelectionRange(before.length, before.length);
}

/**
 * A text field whose value lives in `draft[name]`. Every input redraws the page.
 * `maxlength` counts characters as the hub does. A browser would count an emoji as two.
 */
export function field(draft, name, { tag = "input", maxlength, ...props } = {}) {
  const oninput = ({ target }) => {
    if (maxlength) keepWithin(target, maxlength);
    draft[name] = target.value;
  };
  return el(tag, { key: name, autocomplete: "off", value: draft[name] ?? "", oninput, ...props });
}

/** A radio button that puts `value` in `draft[name]`. */
export function choice(draft, name, value, { group = name, required, ...props }, ...label) {
  const oninput = () => {
    draft[name] = value;
  };
  const input = el("input", {
    type: "radio",
    name: group,
    required,
    checked: draft[name] === value,
    oninput,
  });
  return el("label", { class: "choice", ...props }, input, label);
}

export function problem(text) {
  return text && el("p", { key: "problem", class: "banner bad words", role: "alert" }, text);
}

/** Named values side by side, from [name, value] pairs. */
export function facts(pairs) {
  const pair = ([name, value]) => el("div", null, el("dt", null, name), el("dd", null, value));
  return el("dl", { class: "facts" }, pairs.filter(Boolean).map(pair));
}

/** Arithmetic, from [words, amount] rows. The last is the total. */
export function sums(...rows) {
  const row = ([words, amount]) =>
    el("tr", null, el("th", { scope: "row", class: "words" }, words), el("td", { class: "number" }, amount));
  return el("table", { class: "sums" }, el("tbody", null, rows.filter(Boolean).map(row)));
}

/** A card that explains the brief, until the person folds it away. */
export function guide(title, ...children) {
  return el(
    "details",
    { key: "guide", class: "card past guide", open: true },
    el("summary", null, title),
    el("div", { class: "stack" }, children),
  );
}

export const strong = (...words) => el("strong", null, words);

export function points(...sentences) {
  return el(
    "ul",
    { class: "points" },
    sentences.filter(Boolean).map((one) => el("li", null, one)),
  );
}

/** "seller-2" as "Seller 2". */
export function named(id) {
  return id.charAt(0).toUpperCase() + id.slice(1).replace(/[-_]/g, " ");
}
