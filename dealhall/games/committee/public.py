"""The public half of the committee game, in which parties vote on a deal of several issues."""

from typing import Any

from dealhall.protocol.games import Facts, Public, form_of, listed
from dealhall.protocol.shapes import Event, Terms

GENERAL = "general"
HARD_BARGAINER = "hard_bargainer"
BLOCKER = "blocker"
TRUST_RECORD = "trust"

CommitteeTerms = dict[str, str]  # An option for each issue.

_AIMS = {
    GENERAL: "Support any deal that reaches your threshold and keeps your main priorities.",
    HARD_BARGAINER: "Aim well above your threshold. Concede only on evidence that no more is to be had.",
    BLOCKER: "Secretly, you want no deal. Prevent one, while seeming to bargain for your own interests.",
}


def fewest_to_fail(parties: int, quorum: int) -> int:
    """The rejections that fail a proposal, vetoes aside."""
    return parties - quorum + 1


class Committee(Public):
    name = "committee"
    roles = (GENERAL, HARD_BARGAINER, BLOCKER)
    terms = CommitteeTerms
    acceptance = "votes"
    alias = "party"
    matched_word = "agreed"

    def payoff(self, role: str, facts: Facts, table_facts: Facts, terms: Terms) -> int:
        return sum(facts["scores"][issue][option] for issue, option in terms.items())

    def show_terms(self, terms: Terms) -> str:
        return ", ".join(o if o.startswith(issue) else f"{issue}: {o}" for issue, o in terms.items())

    def show_facts(self, facts: Facts) -> str:
        rows = (f"{issue} {'/'.join(map(str, points.values()))}" for issue, points in facts["scores"].items())
        veto = "holds a veto; " * (facts["you"] in facts["veto"])
        return f"{veto}threshold {facts['threshold']}; scores {', '.join(rows)}"

    def show_event(self, event: Event) -> str | None:
        if event["type"] == "tally":
            verdict = "passes" if event["passed"] else "fails"
            vetoed = f", vetoed by {listed(event['vetoed'])}" if event["vetoed"] else ""
            return f"The deal {verdict}, {len(event['for'])} for and {len(event['against'])} against{vetoed}."
        if event["type"] == "truth":
            blockers = [seat for seat, role in event["roles"].items() if role == BLOCKER]
            return (
                f"Hidden from the parties: {event['passing']:,} of {event['deals']:,} deals could pass, and "
                f"{listed(blockers or ['nobody'])} secretly want{'s' * (len(blockers) < 2)} no deal."
            )
        return None

    def rules_in_words(self, brief: Event) -> str:
        rules, facts = brief["rules"], brief["facts"]
        veto = f" They must include {listed(facts['veto'])}." if facts["veto"] else ""
        return "\n".join(
            [
                f"A committee of {len(facts['parties'])} parties must choose one option on each issue. Each "
                "party scores a deal by adding up its private points, and earns that score if the deal "
                "passes. If no deal passes, each earns its private threshold.",
                f"There are up to {rules['rounds']} rounds. In each, the next party in turn offers a "
                "complete deal, with a public reason. The others vote at once, unseen, each with a public "
                "reason: accept is a vote for, and reject a vote against. The proposer counts as for.",
                f"The first deal with {rules['quorum']} votes for it passes.{veto}",
                "A party may secretly want no deal, and hide it. Keep your points and threshold to yourself.",
                _AIMS[brief["role"]],
            ]
        )

    def brief_in_words(self, brief: Event, table_facts: Facts) -> str:
        facts = brief["facts"]
        words = [facts["background"], f"You are {facts['you']}. Your threshold is {facts['threshold']}."]
        words.append(facts["goal"])
        for issue, about in facts["issues"].items():
            options = (
                f"{option}{f' ({text})' if text else ''} = {facts['scores'][issue][option]}"
                for option, text in about["options"].items()
            )
            title = f" ({about['about']})" if about["about"] else ""
            words.append(f"Issue {issue}{title}. Your points: {', '.join(options)}.")
        for seat, party in facts["parties"].items():
            name = f" ({party['name']})" if party["name"] else ""
            words.append(f"{seat}{name} cares most about {listed(party['cares_about'] or ['nothing'])}.")
        words.append(f"The parties propose in this order: {', '.join(facts['order'])}.")
        if facts["opening"]:
            words.append(f"The deal first suggested is {self.show_terms(facts['opening'])}.")
        return "\n".join(filter(None, words))

    def moment_in_words(self, brief: Event, turn: int) -> str:
        return f"round {(turn + 1) // 2} of {brief['rules']['rounds']}"

    def form(self, brief: Event, move: str) -> dict[str, Any]:
        issues = brief["facts"]["issues"]
        return form_of({i: {"type": "string", "enum": list(about["options"])} for i, about in issues.items()})

    def first_turn_in_view(self, brief: Event, turn: int) -> int:
        this_round = turn - (turn + 1) % 2
        return int(this_round - 2 * brief["rules"]["rounds_in_view"])
