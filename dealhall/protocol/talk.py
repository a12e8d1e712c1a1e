"""The public half of imported talk, which has events to show but no rules to play by."""

import re
from itertools import pairwise
from typing import Any

from dealhall.protocol.games import TALK, Facts, Public, listed
from dealhall.protocol.shapes import Terms

SPEAKER = "speaker"
_STUFFS = re.compile(
    r".*(food|water|wood|money|cash|gold|silver|iron|ore|oil|wheat|grain|rice|wool|sheep|fish)"
)


class Talk(Public):
    """Terms are a price, `{"price": cents}`, shares, `{seat: {item: quantity}}`, or `{issue: option}`."""

    name = TALK
    roles = (SPEAKER,)
    terms = dict[str, Any]
    acceptance = "agrees"
    matched_word = "agreed"

    def payoff(self, role: str, facts: Facts, table_facts: Facts, terms: Terms) -> float:
        """Raise KeyError where the brief does not say what the terms are worth."""
        if "scores" in facts:
            return sum(_points(facts, issue, option) for issue, option in terms.items())
        return sum(facts["values"][item] * quantity for item, quantity in terms[facts["you"]].items())

    def show_terms(self, terms: Terms) -> str:
        if terms.keys() == {"price"} and isinstance(terms["price"], int):  # A case's option is text.
            return money(terms["price"])
        if all(isinstance(share, dict) for share in terms.values()):
            return "; ".join(f"{_quantities(share)} for {seat}" for seat, share in terms.items())
        return ", ".join(o if str(o).startswith(issue) else f"{issue}: {o}" for issue, o in terms.items())

    def show_part(self, seat: str, part: Any) -> str:
        return _quantities(part) if isinstance(part, dict) else super().show_part(seat, part)

    def show_facts(self, facts: Facts) -> str:
        words = [facts[name] for name in ("side", "title") if name in facts]
        prices = (name for name in ("listing", "target", "limit") if name in facts)
        words += [f"{name} {money(facts[name], facts.get('currency'))}" for name in prices]
        if "resources" in facts:
            words += [f"{seat} holds {_quantities(held)}" for seat, held in facts["resources"].items()]
        if "issues" in facts and "scores" not in facts:
            words.append(f"issues {', '.join(facts['issues'])}")
        if "items" in facts:
            items = (_some(n, item) for item, n in facts["items"].items())
            words.append(f"items {', '.join(items)}")
        if "values" in facts:
            words.append(f"values {', '.join(f'{item} {n}' for item, n in facts['values'].items())}")
        if "scores" in facts:
            rows = (f"{issue} {'/'.join(map(str, row.values()))}" for issue, row in facts["scores"].items())
            words += ["holds a veto"] * (facts["you"] in facts.get("veto", ()))
            words += [f"threshold {facts['threshold']}"] if "threshold" in facts else []
            words.append(f"scores {', '.join(rows)}")
        if "instructions" in facts:
            words.append(f"instructions: {facts['instructions']}")
        return "; ".join(words)


def _points(facts: Facts, issue: str, option: str | float) -> float:
    """A range has `scores` at some of its values, written as text, and straight lines between them."""
    scores: dict[str, float] = facts["scores"][issue]
    if isinstance(option, str):
        return scores[option]
    if "min" not in facts.get("issues", {}).get(issue, ()):
        raise KeyError(option)
    curve = sorted((float(value), points) for value, points in scores.items())
    for (left, low), (right, high) in pairwise([curve[0], *curve]):
        if left <= option <= right:
            return (
                high if option == right else round(low + (high - low) * (option - left) / (right - left), 10)
            )
    raise KeyError(option)


def money(cents: int, currency: str | None = None) -> str:
    dollars, rest = divmod(abs(cents), 100)
    amount = f"{dollars:,}.{rest:02}" if rest else f"{dollars:,}"
    return "-" * (cents < 0) + (f"{amount} {currency}" if currency else f"${amount}")


def _quantities(share: dict[str, int]) -> str:
    return listed([_some(quantity, item) for item, quantity in share.items() if quantity] or ["nothing"])


def _some(quantity: int, item: str) -> str:
    """Only a plain word takes a plural. A name, a code or a stuff stays as its file has it."""
    if quantity == 1 or not re.fullmatch(r"[a-z]{2,}[a-rt-z]", item) or _STUFFS.fullmatch(item):
        return f"{quantity} {item}"
    return f"{quantity} {re.sub(r'(?<=[^aeiou])y$', 'ie', item)}{'e' * item.endswith(('x', 'ch', 'sh'))}s"
