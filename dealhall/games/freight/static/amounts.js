// Reads dollars as people type them.

const PLAIN = /^(\d*)(?:[.,](\d{0,2}))?$/;
const GROUPED = /^([1-9]\d{0,2}([ ,.'’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d{0,2}))?$/;
const LARGEST = 10 ** 12;

/**
 * Gives `{cents}`, or `{fault}` with a sentence, or `{}` for nothing typed.
 * A comma before three digits marks thousands, as it does all over the page. A lone point there could be either.
 */
export function readDollars(typed = "") {
  const text = typed.replace(/\s+/g, " ").replace(/ ?(US\$|\$|USD) ?/i, (_sign, _name, at, all) => {
    return /\d/.test(all.slice(0, at)) && /\d/.test(all.slice(at)) ? "$" : "";
  });
  const [, minus, digits] = text.trim().match(/^([-−]?) ?(.*)$/);
  if (!minus && !digits) return {};
  if (/^[1-9]\d{0,2}\.\d{3}$/.test(digits)) {
    return { fault: `That can be read two ways. Type ${digits.replace(".", "")} or ${digits.slice(0, -1)}.` };
  }
  const match = digits.match(PLAIN) ?? digits.match(GROUPED);
  if (!match || !/\d/.test(digits)) return { fault: "Type an amount such as 1250 or 1,250.50." };
  const cents = 100 * Number(match[1].replace(/\D/g, "")) + Number((match.at(-1) ?? "").padEnd(2, "0"));
  if (cents > LARGEST) return { fault: "That amount is too large." };
  return { cents: minus && cents ? -cents : cents };
}
