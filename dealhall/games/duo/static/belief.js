// The form for what a person believes was agreed.
import { battleOf, deed } from "./battle.js";
import { partList, partnerParts } from "./picker.js";
import { showChoice } from "./words.js";

function form(draft, episode) {
  const battle = battleOf(episode);
  const { choices, partner_choices: shown } = battle.table.ask.limits;
  const { partner } = episode.facts;
  const offered = battle.offers
    .map(({ terms }) => deed(terms[partner] ?? {}))
    .filter((one) => one.move ?? one.switch);
  const theirs = [...new Map([...shown, ...offered].map((one) => [JSON.stringify(deed(one)), one])).values()];
  const list = (label, seat, parts) =>
    partList(label, draft, seat, "Nothing agreed", partnerParts(battle, parts), (part) =>
      showChoice(part, battle),
    );
  return [list("You are to play", episode.seat, choices), list("Your partner is to play", partner, theirs)];
}

function read(draft) {
  const parts = Object.entries(draft).filter(([, part]) => part);
  return parts.length ? Object.fromEntries(parts) : null;
}

export const belief = { form, read };
