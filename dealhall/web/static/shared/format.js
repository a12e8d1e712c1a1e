// Numbers and lists, as a person reads them.

export function dollars(cents) {
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return `${cents < 0 ? "−" : ""}$${(Math.abs(cents) / 100).toLocaleString("en-US", digits)}`;
}

/** To four decimal places at most, as in the result files' words. */
export function plainNumber(number) {
  return number
    .toLocaleString("en-US", { maximumFractionDigits: 4, signDisplay: "negative" })
    .replace("-", "−");
}

/** A payoff from the wire, in the game's unit. A game whose cases bring their own has none. */
export function payoff(amount, unit) {
  if (!unit) return plainNumber(amount);
  if (unit.name) return `${plainNumber(amount)} ${unit.name}`;
  return unit === "dollars" ? dollars(Math.round(amount)) : count(Math.round(10 * amount) / 10, "point");
}

export function count(n, one, many = `${one}s`) {
  return `${n.toLocaleString("en-US")} ${n === 1 ? one : many}`;
}

export function minutes(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export function listed(names) {
  return new Intl.ListFormat("en-GB").format(names);
}

/** The start of a text, in at most so many characters as the hub counts them, and with no emoji cut apart. */
export function firstOf(text, most) {
  if (text.length <= most) return text;
  let kept = "";
  let left = most;
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    left -= [...segment].length;
    if (left < 0) break;
    kept += segment;
  }
  return kept;
}

/** As `firstOf`, with an ellipsis if anything was left out. */
export function clipped(text, most) {
  const kept = firstOf(text, most);
  return kept === text ? text : `${kept}…`;
}
