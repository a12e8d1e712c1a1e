// A negotiator that knows only what any game tells it. It offers the middle of every range, and takes any gain.

// The JSON Schema of this game's terms.
const TERMS = {};

// `ask` is one table of the request. A third argument has the episode's `brief`, and its `events` so far.
export function decide(_request, { table, legal, offer, limits, error }) {
  if (legal.includes("accept") && offer.payoff > 0) return { type: "accept", table, offer: offer.id };
  const type = ["offer", "commit"].find((kind) => legal.includes(kind));
  if (type && !error) return { type, table, terms: fill(TERMS, limits) };
  if (legal.includes("reject")) return { type: "reject", table, offer: offer.id };
  return legal.includes("leave") ? { type: "leave", table } : { type: "say", table, text: "I pass." };
}

// A value that fits a JSON Schema. Numbers lie among those in the limits, or up to a lone one.
function fill(form, limits) {
  if (form.$ref) return fill(TERMS.$defs[form.$ref.split("/").at(-1)], limits);
  if (form.anyOf) return fill(form.anyOf[0], limits);
  if (form.enum) return form.enum[Math.floor(form.enum.length / 2)];
  if (form.type === "object") {
    const parts = Object.entries(form.properties ?? {});
    return Object.fromEntries(parts.map(([name, part]) => [name, fill(part, limits?.[name] ?? limits)]));
  }
  if (form.type === "integer" || form.type === "number") {
    const known = numbers(limits);
    const low = known.length > 1 ? Math.min(...known) : (form.minimum ?? 0);
    const high = known.length ? Math.max(...known) : (form.maximum ?? low);
    const value = Math.min(Math.max((low + high) / 2, form.minimum ?? low), form.maximum ?? high);
    return form.type === "integer" ? Math.round(value) : value;
  }
  return form.const ?? { string: "", array: [], boolean: false }[form.type] ?? null;
}

function numbers(limits) {
  if (typeof limits === "number") return [limits];
  return limits && typeof limits === "object" ? Object.values(limits).flatMap(numbers) : [];
}
