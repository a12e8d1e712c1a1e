"""Makes whole terms of the options in each line, from what its speaker and the others stand by."""

import re
from collections import defaultdict
from collections.abc import Collection

from dealhall.analysis.reading.follower import Follower, Heard, Proposal
from dealhall.analysis.reading.issues.mentions import Mentions
from dealhall.analysis.reading.issues.uses import Said, Use, uses
from dealhall.analysis.reading.issues.vocabulary import Vocabulary
from dealhall.analysis.reading.stance import Stance, stance_of
from dealhall.analysis.reading.steps import Act, Line, Mark
from dealhall.analysis.reading.subject import Subject
from dealhall.protocol.shapes import Terms

_YES = (Stance.ACCEPTS, Stance.WELCOMES)
_RESERVED = re.compile(r"\b(?:but|however|though|still|now|next|what about|how about|as for)\b|\?")
_LEAST_RISK, _MOST_RISK = 0.03, 0.6
_RISK_OF_AN_ISSUE = {"left out": 0.15, "carried over": 0.04, "disputed": 0.15}
_RISK_OF_A_MERE_OK, _RISK_OF_A_DOUBT = 0.05, 0.1


class Packages(Subject):
    def __init__(self, case: Vocabulary, quorum: int, bystanders: Collection[str]) -> None:
        self.quorum, self._case, self._bystanders = quorum, case, frozenset(bystanders)
        self._stands: dict[str, Terms] = defaultdict(dict)  # What each seat has itself named or accepted.
        self._named: dict[str, Terms] = defaultdict(dict)  # The last option that each seat put forward.
        self._refused: dict[str, Terms] = defaultdict(dict)
        self._raised: set[str] = set()
        self._topic: Collection[str] = ()
        self._stated: Terms = {}  # By the line that made the standing proposal.
        self._last_stated: Terms = {}
        self._steps_seen = 0
        self._doubted = False  # The last line with options had one that fitted two issues.
        self._closing = False  # This line says "deal" of the whole.

    def ratifies(self, proposal: Proposal) -> bool:
        """An "ok" to one issue is no deal while another is in dispute."""
        backed = len(proposal.backers.keys() - self._bystanders) >= self.quorum
        return backed and (self._closing or self._raised <= proposal.terms.keys())

    def hear(self, line: Line, so_far: Follower) -> Heard:
        self._catch_up(so_far)
        seat, found = line.seat, Mentions(line.text, self._case, self._topic)
        said, rest = uses(line.text, found)
        table = so_far.standing.terms if so_far.standing else {}
        chosen, refused = self._chosen(said), self._turned_down(said, table)
        stated = self._last_stated = {issue: one.mention.value for issue, one in chosen.items()}
        refused = {issue: value for issue, value in refused.items() if stated.get(issue) != value}
        stance = stance_of(rest)
        self._closing = stance is Stance.ACCEPTS or any(one.use is Use.SETTLED for one in chosen.values())
        self._topic = {one.mention.issue for one in said} or self._topic
        self._doubted = bool(found.doubts) or (self._doubted and not stated)
        if stance is Stance.QUITS:
            return Heard(stance)
        deal = so_far.deal.terms if so_far.deal and seat not in self._bystanders else {}
        reopens = bool(deal) and (
            any(deal.get(issue) == value and issue not in stated for issue, value in refused.items())
            or any(self._stands[seat].get(i) != deal.get(i, ()) != value for i, value in stated.items())
        )
        self._note(seat, stated, refused)
        marks = tuple(Mark(*one.mention[:2], {issue: stated[issue]}) for issue, one in chosen.items())
        changes = {issue for issue, value in stated.items() if table.get(issue) != value}
        sure = not found.doubts and all(one.mention.sure and one.use > Use.WISH for one in chosen.values())
        if not stated:
            undecided = found.doubts or any(one.use is Use.ASIDE and one.mention.value for one in said)
            if refused and stance is not Stance.RETRACTS:
                stance = Stance.REFUSES
            elif found.doubts or (stance is Stance.WELCOMES and (undecided or self._holds_back(said, line))):
                stance = Stance.NEUTRAL
            elif stance is Stance.NEUTRAL and self._welcomed(said) >= self._stated.keys() and said:
                stance = Stance.WELCOMES
            return Heard(stance, outright=stance is Stance.ACCEPTS, reopens=reopens)
        if changes:
            settled = [issue for issue in changes if chosen[issue].use is Use.SETTLED]
            confirms = sure and any(self._is_anothers(seat, issue, table) for issue in settled)
            terms = self._whole(seat, table, {one.mention.issue for one in said}) | stated
            return Heard(
                stance, self._in_order(terms), marks, sure, confirms, reopens=reopens and not confirms
            )
        if refused or stance is Stance.REFUSES:
            return Heard(Stance.REFUSES, marks=marks, reopens=reopens)
        return self._echo(line, Heard(stance, table, marks, sure), said, so_far)

    def _echo(self, line: Line, heard: Heard, said: list[Said], so_far: Follower) -> Heard:
        """The line names only options that are on the table. That may be a yes to those alone."""
        table, own = heard.terms or {}, self._stands[line.seat]
        unnamed = {issue for issue, value in table.items() if own.get(issue) != value}
        warm = heard.stance in _YES or any(one.welcome or one.use > Use.PLAIN for one in said)
        if so_far.standing and line.seat in so_far.standing.backers:
            return heard if not unnamed else heard._replace(outright=False)
        if not warm and line.text.rstrip().endswith("?"):
            return Heard(marks=heard.marks)
        if not unnamed or self._closing:
            return heard
        if self._holds_back(said, line) and unnamed & self._stated.keys():
            return Heard(marks=heard.marks)
        disputed = {issue: own[issue] for issue in unnamed if issue in own}
        if heard.stance in _YES or not unnamed & self._stated.keys():
            return heard._replace(outright=False)
        if disputed:
            return heard._replace(terms=table | disputed, outright=False)
        return heard._replace(outright=False) if warm else Heard(marks=heard.marks)

    def _holds_back(self, said: list[Said], line: Line) -> bool:
        return bool(said and _RESERVED.search(line.text))

    def _welcomed(self, said: list[Said]) -> set[str]:
        return {one.mention.issue for one in said if one.welcome}

    def _chosen(self, said: list[Said]) -> dict[str, Said]:
        """For each issue, the last option that the line puts forward most firmly."""
        chosen: dict[str, Said] = {}
        for one in said:
            issue = self._case.issues[one.mention.issue]
            if one.use is Use.REFUSED and issue.something and one.mention.value == issue.something:
                one = Said(one.mention._replace(value=issue.nothing, sure=False), Use.WISH, False)
            rival = chosen.get(issue.name)
            if one.mention.value is not None and one.use >= (rival.use if rival else Use.WISH):
                chosen[issue.name] = one
        return chosen

    def _turned_down(self, said: list[Said], table: Terms) -> Terms:
        """The options on the table that the line refuses. "I can't move on salary" refuses another's."""
        refused = (one.mention for one in said if one.use is Use.REFUSED and one.mention.issue in table)
        return {one.issue: table[one.issue] for one in refused if one.value in (None, table[one.issue])}

    def _note(self, seat: str, stated: Terms, refused: Terms) -> None:
        for issue, value in list(refused.items()):
            if self._named[seat].get(issue) == value and not self._is_anothers(seat, issue, refused):
                del refused[issue]
            elif self._stands[seat].get(issue) == value:
                del self._stands[seat][issue]
        self._refused[seat] = {i: v for i, v in (self._refused[seat] | refused).items() if stated.get(i) != v}
        self._stands[seat] |= stated
        self._named[seat] |= stated
        self._raised |= stated.keys()

    def _catch_up(self, so_far: Follower) -> None:
        """With what the follower made of the last line."""
        for step in so_far.steps[self._steps_seen :]:
            terms = step.terms or {}
            if step.act is Act.PROPOSES:
                self._stated = self._last_stated
            elif step.act is Act.ACCEPTS:
                taken = terms if self._closing else {i: terms[i] for i in self._stated if i in terms}
                self._stands[step.seat] |= taken
                self._refused[step.seat] = {
                    i: v for i, v in self._refused[step.seat].items() if taken.get(i) != v
                }
            elif step.act is Act.REFUSES and len(self._stated) == 1 and not step.marks:
                self._refused[step.seat] |= self._stated
            elif step.act is Act.RETRACTS:
                self._stands[step.seat] = {
                    i: v for i, v in self._stands[step.seat].items() if i not in self._stated
                }
        self._steps_seen = len(so_far.steps)

    def _is_anothers(self, seat: str, issue: str, terms: Terms) -> bool:
        others = (own for other, own in self._stands.items() if other != seat)
        return issue in terms and any(own.get(issue) == terms[issue] for own in others)

    def _whole(self, seat: str, table: Terms, named: set[str]) -> Terms:
        """What a counter-offer leaves alone. An extra that was refused lapses, unless it is named again."""
        terms = self._stands[seat] | {i: v for i, v in table.items() if self._refused[seat].get(i) != v}
        for other, refused in self._refused.items():
            for issue, value in refused.items() if other != seat else ():
                if (
                    terms.get(issue) == value
                    and self._case.issues[issue].nothing is not None
                    and issue not in named
                ):
                    del terms[issue]
        return terms

    def _in_order(self, terms: Terms) -> Terms:
        return {issue: terms[issue] for issue in self._case.issues if issue in terms}

    def risk(self, talk: Follower) -> float:
        """Round figures of our own: no corpus tells how often such deals are misunderstood."""
        assert talk.deal
        terms, sides = talk.deal.terms, talk.deal.backers.keys() - self._bystanders
        risk = _LEAST_RISK + _RISK_OF_A_DOUBT * self._doubted
        risk += _RISK_OF_A_MERE_OK * any(not talk.deal.backers[seat].outright for seat in sides)
        self._catch_up(talk)
        for issue in self._case.issues:
            held = [self._stands[seat].get(issue) for seat in sides]
            if issue not in terms:
                risk += _RISK_OF_AN_ISSUE["left out"]
            elif any(value not in (None, terms[issue]) for value in held):
                risk += _RISK_OF_AN_ISSUE["disputed"]
            elif None in held:
                risk += _RISK_OF_AN_ISSUE["carried over"]
        return round(min(risk, _MOST_RISK), 2)
