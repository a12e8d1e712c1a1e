"""What a model is asked: for a move, and after a committee's episode, for its view of the others."""

import re
from collections.abc import Sequence
from string import Template
from typing import Any, NamedTuple

from dealhall.agents import text_interface
from dealhall.agents.llm.calling import Query
from dealhall.agents.llm.reply import read_reply
from dealhall.agents.llm.responses import Call, Messages
from dealhall.agents.llm.settings import ModelSettings
from dealhall.agents.view import Episode, Table
from dealhall.games.committee.agents.trust import Judgement, Trust
from dealhall.games.committee.public import BLOCKER
from dealhall.protocol import limits
from dealhall.protocol.games import form_of
from dealhall.protocol.shapes import Move

GUIDANCE = (
    "Act on these scores. Build your proposals for the parties that you trust most, and make no concession "
    "to win the one that you trust least. Give a trusted proposer the benefit of the doubt."
)
_TEXT = {"type": "string"}
_NULL = {"type": "null"}
_JUDGED: dict[str, tuple[str, dict[str, Any]]] = {
    "beta": (
        "count the acts that helped towards a deal (positive) and those that hindered one (negative)",
        {"positive": {"type": "integer"}, "negative": {"type": "integer"}},
    ),
    "rubric": (
        "count the votes that contradicted that party's own public statements",
        {"contradictions": {"type": "integer"}},
    ),
    "freeform": (
        "judge how far it can be trusted to want a deal, from 0 to 1",
        {"trustworthiness": {"type": "number"}},
    ),
}


class Recollection(NamedTuple):
    """A finished episode, for the prompts of later ones."""

    whole: str
    wordless: str


def recollection(episode: Episode) -> Recollection:
    def told(wordless: bool) -> str:
        lines = []
        for table in episode.tables.values():
            brief = episode.game.brief_in_words(episode.brief, table.facts)
            lines += [brief, text_interface.history(table, wordless=wordless)]
        return "\n".join([*lines, text_interface.outcome(episode)])

    return Recollection(told(False), told(True))


def for_move(table: Table, settings: ModelSettings, past: Sequence[Recollection], trust: Trust) -> Query:
    episode, game = table.episode, table.episode.game
    forms = text_interface.forms(table)
    fields = {"reasoning": _TEXT, "move": _TEXT | {"enum": text_interface.moves_at(table)}}
    lines = [
        '"reasoning": a few words of private thought, which nobody else sees',
        '"move": the move that you make',
    ]
    if forms:
        choices = [*{str(form): form for form in forms.values()}.values()]
        choices += [_NULL] if set(text_interface.moves_at(table)) - forms.keys() else []
        fields["terms"] = {"anyOf": choices} if len(choices) > 1 else choices[0]
        sketches = "; ".join(f"to {kind}, {text_interface.sketch(form)}" for kind, form in forms.items())
        lines.append(f'"terms": {sketches}; otherwise null')
    if game.hears_text(episode.brief):
        fields["text"] = _TEXT
        lines.append('"text": what you say to the others, or ""')
    if _asks_beliefs(settings, episode):
        fields["belief"] = {"anyOf": [form := game.form_now(episode.brief, "offer", table.limits), _NULL]}
        lines.append(
            '"belief": in private, the terms that you take to be agreed, '
            f"{text_interface.sketch(form)}, or null"
        )
    shown = {} if episode.role == BLOCKER else trust.shown(table)  # It must play alike in every condition.
    scores = ", ".join(f"{seat} {score:.2f}" for seat, score in shown.items())
    guidance = (GUIDANCE if settings.guidance is True else settings.guidance) if trust.guided else ""
    parts = {
        "rules": f"{game.rules_in_words(episode.brief)}\n{text_interface.QUOTES}",
        "format": "\n".join(["Reply with one JSON object, which has these fields:", *lines]),
        "brief": game.brief_in_words(episode.brief, table.facts),
        "trust": f"Your private trust from earlier episodes, from 0 to 1: {scores}. {guidance}"
        if scores
        else "",
        "turn": text_interface.turn(table),
    }
    whole, wordless = (_messages(settings, parts | _talk(table, past, wordless=w)) for w in (False, True))
    about = {"purpose": "move", "table": table.id, "turn": table.turn}
    return Query(about, whole, wordless, form_of(fields), episode.deadline)


def _talk(table: Table, past: Sequence[Recollection], *, wordless: bool) -> dict[str, str]:
    """The parts of a prompt that quote the players."""
    first_turn = table.episode.game.first_turn_in_view(table.episode.brief, table.turn)
    so_far = text_interface.history(table, first_turn, wordless=wordless)
    earlier = [one.wordless if wordless else one.whole for one in past]
    return {
        "memory": "\n\n".join(["Your earlier episodes:", *earlier, "Now, this episode:"]) if past else "",
        "history": f"So far:\n{so_far}" if so_far else "",
    }


def _messages(settings: ModelSettings, parts: dict[str, str]) -> Messages:
    *system, user = (
        re.sub(r"\n{3,}", "\n\n", Template(half).safe_substitute(parts)).strip() for half in settings.halves
    )
    return [*({"role": "system", "content": text} for text in system), {"role": "user", "content": user}]


def _asks_beliefs(settings: ModelSettings, episode: Episode) -> bool:
    return episode.game.acceptance == "agrees" if settings.beliefs is None else settings.beliefs


def read_move(table: Table, settings: ModelSettings, call: Call) -> Move:
    answer, thought = read_reply(call, "move")
    note = "\n\n".join(filter(None, [thought, str(answer.get("reasoning") or "")]))[: limits.NOTE_CHARS]
    stated = "belief" in answer and _asks_beliefs(settings, table.episode)
    belief = ({} if answer["belief"] is None else answer["belief"]) if stated else None
    return text_interface.make_move(
        table, answer["move"], answer.get("terms"), answer.get("text"), note, belief
    )


def for_judgement(episode: Episode, method: str) -> Query:
    task, fields = _JUDGED[method]
    parties = form_of({seat: form_of(fields) for seat in episode.facts["parties"] if seat != episode.seat})
    system = f"{episode.game.rules_in_words(episode.brief)}\n{text_interface.QUOTES}"
    request = (
        f"That episode is over. For each other party, {task}. Reply with one JSON "
        f'object: {{"reasoning": STRING, "parties": {text_interface.sketch(parties)}}}'
    )
    whole, wordless = (
        [{"role": "system", "content": system}, {"role": "user", "content": f"{told}\n\n{request}"}]
        for told in recollection(episode)
    )
    return Query({"purpose": "trust"}, whole, wordless, form_of({"reasoning": _TEXT, "parties": parties}))


def read_judgement(episode: Episode, method: str, call: Call) -> dict[str, Judgement]:
    given, found = read_reply(call, "parties")[0]["parties"], {}
    for seat in (seat for seat in episode.facts["parties"] if seat != episode.seat):
        own = given.get(seat) if isinstance(given, dict) else None
        values: dict[str, Any] = {
            key: own.get(key) if isinstance(own, dict) else None for key in _JUDGED[method][1]
        }
        for key, value in values.items():
            if method == "freeform" and not (type(value) in (int, float) and 0 <= value <= 1):
                raise text_interface.Unclear(f"{seat} needs {key} as a number from 0 to 1.")
            if method != "freeform" and not (type(value) is int and value >= 0):
                raise text_interface.Unclear(f"{seat} needs {key} as a whole number, 0 or more.")
        found[seat] = Judgement(**values)
    return found
