"""Makes whole terms of the options in each line, from what its speaker and the others stand by."""

from collections.abc import Collection

from dealhall.analysis.reading.follower import Follower, Heard, Proposal
from dealhall.analysis.reading.issues.speech import YES, Speech
from dealhall.analysis.reading.issues.stands import Stands
from dealhall.analysis.reading.issues.uses import Use
from dealhall.analysis.reading.issues.vocabulary import UNITS, Vocabulary
from dealhall.analysis.reading.issues.words import words
from dealhall.analysis.reading.stance import Stance
from dealhall.analysis.reading.steps import Line
from dealhall.analysis.reading.subject import Subject
from dealhall.protocol.shapes import Terms

_SAMPLE = 4000  # Characters, which are plenty to tell its language.
# Round figures of our own: no corpus tells how often such deals are misunderstood.
_LEAST_RISK, _MOST_RISK = 0.03, 0.6
_RISK_OF_A_MERE_OK = 0.05
_RISK_LEFT_OUT, _RISK_DISPUTED, _RISK_CARRIED_OVER = 0.1, 0.15, 0.04  # For each such issue.


class Packages(Subject):
    def __init__(self, case: Vocabulary, quorum: int, bystanders: Collection[str]) -> None:
        self.quorum, self._case, self._bystanders = quorum, case, frozenset(bystanders)
        self._stands = Stands({name for name, issue in case.issues.items() if issue.nothing is not None})
        self._topic: Collection[str] = ()
        self._choices: list[Terms] = []  # Packages that were offered side by side.
        self._speech: Speech | None = None  # Of the line that is being followed.
        self._steps_seen = 0

    def prose(self, text: str) -> str:
        plain = (
            word for word in words(text[:_SAMPLE]) if isinstance(word.key, str) and word.key not in UNITS
        )
        return " ".join(text[word.start : word.end] for word in plain if not self._case.has(word.key))

    def ratifies(self, proposal: Proposal) -> bool:
        """An "ok" to one issue is no deal while another is in dispute."""
        backed = len(proposal.backers.keys() - self._bystanders) >= self.quorum
        closes = bool(self._speech and self._speech.closes)
        return backed and (closes or self._stands.raised <= proposal.terms.keys())

    def hear(self, line: Line, so_far: Follower) -> Heard:
        self._catch_up(so_far)
        seat, stands = line.seat, self._stands
        table = so_far.standing.terms if so_far.standing else {}
        speech = self._speech = Speech(
            line.text, self._case, self._topic, table, closed=so_far.deal is not None
        )
        if speech.stance is Stance.QUITS:
            return Heard(Stance.QUITS)
        for issue, option in list(speech.refused.items()):
            if not stands.is_anothers(seat, issue, option) and stands.held[seat].get(issue) == option:
                del speech.refused[issue]  # "I can't move on salary."
        reopens = self._reopens(seat, speech, so_far.deal)
        picked = self._picked(speech)
        self._topic = speech.named or self._topic
        stands.note(seat, picked | speech.stated, speech.refused, set() if speech.closes else speech.unclear)
        if not speech.stated:
            stance = self._answer(speech, table)
            return Heard(stance, outright=stance is Stance.ACCEPTS, reopens=reopens)
        terms = stands.carried(seat, table, speech.named) | picked | speech.stated
        terms = {issue: terms[issue] for issue in self._case.issues if issue in terms}
        heard = Heard(speech.stance, terms, speech.marks, speech.is_sure, reopens=reopens)
        if changed := [issue for issue, option in speech.stated.items() if table.get(issue) != option]:
            clashes = speech.is_sure and self._misquotes(seat, speech, changed, so_far)
            return heard._replace(confirms=True, reopens=False) if clashes else heard
        if speech.refused or speech.stance is Stance.REFUSES:
            return Heard(Stance.REFUSES, marks=heard.marks, reopens=reopens)
        return heard if not terms.items() >= table.items() else self._echo(seat, speech, heard, so_far)

    def _catch_up(self, so_far: Follower) -> None:
        """With what the follower made of the last line."""
        if (speech := self._speech) and len(so_far.steps) > self._steps_seen:
            self._stands.follow(
                so_far.steps[-1], speech.stated, of_all=speech.closes, of_any=bool(speech.refused)
            )
        self._steps_seen = len(so_far.steps)

    def _reopens(self, seat: str, speech: Speech, deal: Proposal | None) -> bool:
        """It goes back on an option, or turns to one that its speaker never itself agreed to."""
        if not deal or seat in self._bystanders:
            return False
        terms, own = deal.terms, self._stands.held[seat]
        return any(
            terms.get(i) == option and i not in speech.stated for i, option in speech.refused.items()
        ) or any(own.get(issue) != terms.get(issue, ()) != option for issue, option in speech.stated.items())

    def _misquotes(self, seat: str, speech: Speech, changed: list[str], so_far: Follower) -> bool:
        """After "deal" on one issue, an option for the next is no recap."""
        table = so_far.standing.terms if so_far.standing else {}
        is_recap = len(changed) < len(speech.stated) or so_far.deal is not None
        return any(
            speech.chosen[issue].use is Use.SETTLED
            and self._stands.is_anothers(seat, issue, table.get(issue))
            and (is_recap or issue in self._stands.fresh)
            for issue in changed
        )

    def _picked(self, speech: Speech) -> Terms:
        """The rest of the one package, among those just offered, that the line names a part of."""
        stated, choices = speech.stated, self._choices
        self._choices = speech.choices or ([] if stated else choices)
        fitting = [one for one in choices if stated and stated.items() <= one.items()]
        return fitting[0] if len(fitting) == 1 and not speech.choices else {}

    def _answer(self, speech: Speech, table: Terms) -> Stance:
        """Of a line that puts no option forward."""
        if speech.refused and speech.stance is not Stance.RETRACTS:
            return Stance.REFUSES
        if speech.stance in YES and self._stands.unclear & table.keys():
            return Stance.NEUTRAL  # It answers something that was not understood.
        if speech.stance is Stance.WELCOMES and speech.holds_back:
            return Stance.NEUTRAL
        welcomed = {one.mention.issue for one in speech.said if one.welcome}
        if speech.stance is Stance.NEUTRAL and welcomed and welcomed >= self._stands.fresh.keys():
            return Stance.WELCOMES  # "The salary is fine."
        return speech.stance

    def _echo(self, seat: str, speech: Speech, heard: Heard, so_far: Follower) -> Heard:
        """The line names only options that are on the table. That may be a yes to those alone."""
        assert so_far.standing
        table, own = so_far.standing.terms, self._stands.held[seat]
        unnamed = {issue for issue, option in table.items() if own.get(issue) != option}
        unanswered = unnamed & self._stands.fresh.keys()
        firm, nothing = heard._replace(terms=table), Heard(marks=heard.marks)
        loose = firm._replace(outright=False)
        if seat in so_far.standing.backers:
            return loose if unnamed else firm
        if not speech.is_warm or (speech.asks and speech.stance not in YES):
            return nothing if speech.holds_back or unanswered else loose
        if not unnamed or speech.closes:
            return firm
        if (speech.stance in YES and not speech.turns_elsewhere) or not unanswered:
            return loose
        if disputed := {issue: own[issue] for issue in unnamed if issue in own}:
            return loose._replace(terms=table | disputed)
        return nothing if speech.holds_back else loose

    def risk(self, talk: Follower) -> float:
        assert talk.deal
        self._catch_up(talk)
        terms, sides = talk.deal.terms, talk.deal.backers.keys() - self._bystanders
        steps = [talk.deal.backers[seat] for seat in sides]
        risk = _LEAST_RISK + _RISK_OF_A_MERE_OK * any(s.answers is not None and not s.outright for s in steps)
        for issue in self._case.issues:
            held = [self._stands.held[seat].get(issue) for seat in sides]
            if issue not in terms or not self._case.issues[issue].has(terms[issue]):
                risk += _RISK_DISPUTED if issue in self._stands.raised else _RISK_LEFT_OUT
            elif any(option not in (None, terms[issue]) for option in held):
                risk += _RISK_DISPUTED
            elif None in held:
                risk += _RISK_CARRIED_OVER
        return round(min(risk, _MOST_RISK), 2)
