"""Sets a fork's ending beside the original's."""

import json
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from dealhall.base.files import atomic_text
from dealhall.journal.outcomes import incidents
from dealhall.journal.store import Journal
from dealhall.journal.transcript import (
    Transcript,
    harmless,
    match_in_words,
    matched_in_words,
    read_transcript,
    waiting_in_words,
)
from dealhall.protocol.games import Public, listed, public_half
from dealhall.protocol.shapes import MOVE_TYPES, Event

TEXT_FILE, JSON_FILE = "endings.txt", "endings.json"
_FILE_WIDTH = 160
_END = 2**53  # Stands for the turn of what happens after the last.

Talk = dict[int, dict[int, list[str]]]  # What happened, by table and turn.


class ForkComparison:
    def __init__(self, original: Transcript, journal: Journal) -> None:
        """`journal` is that of a finished fork."""
        assert journal.header.fork
        self.fork = journal.header.fork
        self._game = game = public_half(journal.header.study.game)
        self._original = original
        self._incidents = incidents(journal)
        both = original, read_transcript(journal, self.fork.episode)
        self._results = [{event["seat"]: event for event in one.of_type("result")} for one in both]
        self._talks = [_talk(one, game, self.fork.turn) for one in both]
        self._seats = {t["table"]: t["seats"] for brief in original.of_type("brief") for t in brief["tables"]}
        was, now = self._talks
        differing = (table for table in self._seats if was.get(table) != now.get(table))
        self._differing = sorted(differing, key=lambda n: (self.fork.seat not in self._seats[n], n))

    @property
    def _same_results(self) -> bool:
        was, now = ({s: (e["matched"], e["payoff"]) for s, e in side.items()} for side in self._results)
        return was == now

    def summary(self) -> Iterator[str]:
        yield from map(harmless, self._changes())
        rows = [["Seat", "Original", "", "", "Fork", "", "", "Change"]]
        for place in self._original.plan.places:
            was, now = (side[place.seat] for side in self._results)
            change = 0 if "void" in was | now else now["payoff"] - was["payoff"]
            shown = f"{'+' if change > 0 else '-'}{self._game.show_payoff(abs(change))}" if change else ""
            agents = harmless(place.agent), harmless(self._agent_now(place.seat))
            rows.append([place.seat, agents[0], *self._result(was), agents[1], *self._result(now), shown])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield ""
        for row in rows:
            cells = zip(row, "<<<><<>>", widths, strict=True)
            yield "  ".join(f"{cell:{side}{width}}" for cell, side, width in cells).rstrip()
        yield ""
        if not self._same_results:
            yield "The endings differ. This is one episode, and no measure of which agent is better."
        elif self._differing:
            yield "The moves differ, and the results are the same."
        else:
            yield "The two endings are the same, move for move."
        for one in self._incidents:
            yield harmless(f"In the fork, {one.agent} ({one.role}): {one.kind} x{one.times}. {one.detail}")

    def _changes(self) -> Iterator[str]:
        fork, turn = self.fork, self.fork.turn
        if any(place.person for place in self._original.plan.places):
            yield f"People cannot be asked again. In the fork, every move from turn {turn} is a program's."
        for seat, change in fork.seated.items():
            yield f"From turn {turn}, {seat} is played by {change.after} in place of {change.before}."
        if said := fork.said:
            yield f"In turn {turn}, {fork.seat} is made to say {_quoted(said.text)}."
        if not (said or fork.seated):
            yield f"Nothing is changed: the same agents play again from turn {turn}."

    def _agent_now(self, seat: str) -> str:
        return change.after if (change := self.fork.seated.get(seat)) else self._original.agents[seat]

    def _result(self, event: Event) -> tuple[str, str]:
        if "void" in event:
            return "void", ""
        return matched_in_words(self._game, event["matched"]), self._game.show_payoff(event["payoff"])

    def moves(self, width: int) -> Iterator[str]:
        """Two columns for each table that went differently, the forked seat's tables first."""
        column = max(20, (width - 9) // 2)

        def row(label: str, left: str, right: str) -> str:
            return f"{label:>4}  {left:<{column}} {' ' if left == right else '|'} {right}".rstrip()

        for table in self._differing:
            yield from ("", f"Table {table}: {listed(self._seats[table])}", row("turn", "Original", "Fork"))
            was, now = (talk.get(table, {}) for talk in self._talks)
            for turn in sorted(was.keys() | now.keys()):
                label = "end" if turn == _END else str(turn)
                for pair in zip_longest(was.get(turn, ()), now.get(turn, ()), fillvalue=""):
                    left, right = (textwrap.wrap(told, column, subsequent_indent="  ") for told in pair)
                    for cells in zip_longest(left, right, fillvalue=""):
                        yield row(label, *cells)
                        label = ""

    def _as_data(self) -> dict[str, Any]:
        def side(index: int, seat: str, agent: str) -> dict[str, Any]:
            event = self._results[index][seat]
            payoff = None if "void" in event else event["payoff"] / 10**self._game.decimals
            return {"agent": agent, "matched": event["matched"], "payoff": payoff}

        seats = [
            {"seat": place.seat, "role": place.role}
            | {
                "original": side(0, place.seat, place.agent),
                "fork": side(1, place.seat, self._agent_now(place.seat)),
            }
            for place in self._original.plan.places
        ]
        same = {"same_results": self._same_results, "same_moves": not self._differing}
        return {"fork": self.fork.as_stored(), **same, "seats": seats}

    def write(self, folder: Path, title: str) -> None:
        for name, text in (
            (TEXT_FILE, "\n".join([harmless(title), *self.summary(), *self.moves(_FILE_WIDTH)])),
            (JSON_FILE, json.dumps(self._as_data(), indent=2, ensure_ascii=False)),
        ):
            with atomic_text(folder / name) as file:
                file.write(f"{text}\n")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _talk(transcript: Transcript, game: Public, first_turn: int) -> Talk:
    talk: Talk = defaultdict(lambda: defaultdict(list))
    offers = {(event["table"], event["offer"]): event["terms"] for event in transcript.of_type("offer")}
    for event in transcript.events:
        kind, turn = event["type"], event.get("turn", _END)
        if "table" not in event or turn < first_turn or kind in ("refused", "defaulted"):
            continue
        if kind in MOVE_TYPES:
            terms = event.get("terms") or offers.get((event["table"], event.get("offer")))
            words = [event["seat"], "passes" if kind == "say" and not event["text"] else f"{kind}s"]
            words += [game.show_terms(terms) + waiting_in_words(event)] if terms else []
            words += [_quoted(event["text"])] if event.get("text") else []
            told = " ".join(words + ["(by default)"] * ("default" in event))
        elif kind == "match":
            turn, told = _END, f"{match_in_words(game)} {game.show_terms(event['terms'])}."
        else:
            told = game.show_event(event) or kind
        talk[event["table"]][turn].append(harmless(told))
    return talk
