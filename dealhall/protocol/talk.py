"""The public half of imported talk, which has events to show but no rules to play by."""

from typing import Any

from dealhall.protocol.games import TALK, Facts, Public
from dealhall.protocol.shapes import Terms

SPEAKER = "speaker"


class Talk(Public):
    """Terms are shares, `{seat: {item: quantity}}`, or else choices, `{issue: option}`."""

    name = TALK
    roles = (SPEAKER,)
    terms = dict[str, Any]
    acceptance = "agrees"
    matched_word = "agreed"

    def payoff(self, role: str, facts: Facts, table_facts: Facts, terms: Terms) -> int:
        """Raise KeyError where the brief does not say what the terms are worth."""
        if "scores" in facts:
            return sum(facts["scores"][issue][option] for issue, option in terms.items())
        return sum(facts["values"][item] * quantity for item, quantity in terms[facts["you"]].items())

    def show_terms(self, terms: Terms) -> str:
        if all(isinstance(share, dict) for share in terms.values()):
            return "; ".join(f"{seat}: {_quantities(share)}" for seat, share in terms.items())
        return ", ".join(o if str(o).startswith(issue) else f"{issue}: {o}" for issue, o in terms.items())

    def show_facts(self, facts: Facts) -> str:
        words = []
        if "items" in facts:
            items = (f"{n} {item}" for item, n in facts["items"].items())
            words.append(f"items {', '.join(items)}")
        if "values" in facts:
            words.append(f"values {', '.join(f'{item} {n}' for item, n in facts['values'].items())}")
        if "scores" in facts:
            rows = (f"{issue} {'/'.join(map(str, row.values()))}" for issue, row in facts["scores"].items())
            words += ["holds a veto"] * (facts["you"] in facts["veto"])
            words += [f"threshold {facts['threshold']}", f"scores {', '.join(rows)}"]
        return "; ".join(words)


def _quantities(share: dict[str, int]) -> str:
    return ", ".join(f"{quantity} {item}" for item, quantity in share.items() if quantity) or "nothing"
