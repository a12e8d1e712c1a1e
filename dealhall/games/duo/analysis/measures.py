"""The duo battle's measures, all of the home team: what it won, and what its talk cost."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from dealhall.analysis.grounding.episode import Episode
from dealhall.analysis.intervals import Ratio
from dealhall.analysis.measures import GameResults, Remark, in_points
from dealhall.analysis.model_usage import measured_tokens
from dealhall.analysis.table_format import Row
from dealhall.games.duo.analysis.findings import announcements
from dealhall.games.duo.analysis.turns import TALK, claims
from dealhall.games.duo.public import HOME, Duo
from dealhall.journal.study import Condition
from dealhall.journal.transcript import Transcript
from dealhall.protocol.shapes import Event

COSTS = ("messages", "characters", "tokens")
GAIN = "gained_over_no_talk"
CHARACTERS_A_TOKEN = 4

_FROM_WORDS = ("characters", "tokens", "announced", "played", "claims", "wrong_claims", "corrected")
_USES = re.compile(r".*? \((\w+-\d)\) uses ")
_HURT = re.compile(r".* \((\w+-\d)\) falls to \d+%\.")  # Harm from anything but a move names its cause.


def characters(move: Event) -> int:
    terms = move["terms"] if move["type"] == "offer" else None
    typed = json.dumps(terms, ensure_ascii=False, separators=(",", ":")) if terms else ""
    return len(move.get("text") or "") + len(typed)


def partner_hits(lines: list[str], team: set[str]) -> int:
    """The moves in a `field` event by which one of a team took HP from the other."""
    hits, user = 0, None
    for line in lines:
        if used := _USES.match(line):
            user = used[1]
        elif " ends for " in line and line.startswith(("Future Sight", "Doom Desire")):
            user = None
        elif (hurt := _HURT.fullmatch(line)) and {user, hurt[1]} == team:
            hits, user = hits + 1, None
    return hits


def _setting(condition: Condition) -> tuple[Any, ...]:
    """All of a condition but its way of sharing."""
    rules = {key: value for key, value in condition.rules.items() if key not in ("talk", "shared")}
    agents = {role: list(names) for role, names in condition.roster.items()}
    return rules, agents, condition.seed, condition.episodes, condition.lineups


class DuoResults(GameResults):
    shares = ("won", "tied", "void")
    means = (
        *("battle_turns", *COSTS, "model_tokens", "partner_hits"),
        *("announced", "played", "claims", "wrong_claims", "corrected"),
    )
    headline = ("won", *COSTS)
    of_teams = pays_wins = True

    def read(self, transcript: Transcript, previous: Row | None) -> Row:
        home = {place.seat for place in transcript.plan.places if place.role == HOME}
        result = next(one for one in transcript.of_type("result") if one["seat"] in home)
        row: Row = dict.fromkeys((*self.shares, *self.means))
        if result["payoff"] is None:
            return row | {"void": 1}
        episode = Episode(transcript, Duo())
        table = next(commit["table"] for commit in episode.of_type("commit") if commit["seat"] in home)
        events = episode.tables[table]
        fields = [event for event in events if event["type"] == "field"]
        talk = [event for event in events if event["type"] in TALK and "default" not in event]
        fates = Counter(one.fate for one in announcements(episode) if one.move["seat"] in home)
        checked = [one for one in claims(episode) if one.move["seat"] in home]
        row |= {
            "won": int(result["matched"]),
            "tied": int(result["tied"]),
            "void": 0,
            "battle_turns": min(fields[-1]["field"]["turn"], transcript.plan.rules["most_turns"]),
            "messages": sum(move["type"] != "leave" for move in talk),
            "characters": sum(map(characters, talk)),
            "tokens": sum(math.ceil(characters(move) / CHARACTERS_A_TOKEN) for move in talk),
            "model_tokens": measured_tokens(self.study, transcript, home),
            "partner_hits": sum(partner_hits(event["lines"], home) for event in fields),
            "announced": fates["kept"] + fates["broken"],
            "played": fates["kept"],
            "claims": len(checked),
            "wrong_claims": sum(not one.claim.right for one in checked),
            "corrected": sum(bool(one.correction) for one in checked),
        }
        return row | dict.fromkeys(_FROM_WORDS if table in episode.gaps else ())

    def compare(self, condition: Condition) -> None:
        name = condition.name
        for share, top, bottom in (
            ("played_share", "played", "announced"),
            ("wrong_share", "wrong_claims", "claims"),
            ("corrected_share", "corrected", "wrong_claims"),
        ):
            totals = (self.ratio(name, column).totals for column in (top, bottom))
            self.keep(name, share, "", Ratio(*totals), share=True)
        silent = [
            other
            for other in self.conditions.values()
            if _is_silent(other) and _setting(other) == _setting(condition)
        ]
        if silent and not _is_silent(condition):
            other = next((one for one in silent if one.roster == condition.roster), silent[0])
            self.keep_difference(name, GAIN, other.name, *self.paired("won", name, other.name))

    def count(self, condition: str, column: str) -> int:
        return sum(row[column] or 0 for row in self.counted(condition))

    def gains(self) -> Iterator[tuple[str, str]]:
        """Each condition's difference from no talk, in no more words than its interval supports."""
        for measure in self.named([GAIN]):
            low, high = measure.interval or (0, 0)
            verdict = "higher" if low > 0 else "lower" if high < 0 else "not shown to differ"
            yield measure.condition, f"{in_points(measure)} against {measure.against}: {verdict}"

    def remarks(self) -> Iterator[Remark]:
        yield Remark("Figures are the home team's, and costs are for one battle.")
        for name in self.rows:
            if void := self.count(name, "void"):
                battles = len(self.counted(name))
                yield Remark(f"Void in {name}, and left out of every rate: {void:,} of {battles:,} battles.")
        if gains := [f"{condition}: {words}" for condition, words in self.gains()]:
            scenarios = self.scenarios_in_words(self.named([GAIN]))
            yield Remark(f"Points of win rate gained over no talk, {scenarios}:", gains)
        yield Remark(f"Tokens are estimated, at one for every {CHARACTERS_A_TOKEN} characters of a message.")
        for name in self.rows:
            if made := self.count(name, "claims"):
                wrong, corrected = self.count(name, "wrong_claims"), self.count(name, "corrected")
                yield Remark(f"Claims in {name}: {made:,} made, {wrong:,} wrong, {corrected:,} corrected.")


def _is_silent(condition: Condition) -> bool:
    return condition.rules["talk"] == "none" and not condition.rules["shared"]
