"""How a model is asked for a move, and how its reply is read."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from string import Template
from typing import NamedTuple

from dealhall.agents import text_interface
from dealhall.agents.llm.calling import Query
from dealhall.agents.llm.reply import read_reply
from dealhall.agents.llm.responses import Call, Messages
from dealhall.agents.llm.settings import ModelSettings
from dealhall.agents.view import Episode, Table
from dealhall.protocol import limits
from dealhall.protocol.games import form_of
from dealhall.protocol.shapes import Move

_TEXT = {"type": "string"}
_NULL = {"type": "null"}
_FOR_PERSON = (
    "\nYou have taken over from a person. Keep what they have agreed, and make no deal that is worse for "
    "them than none. Your moves are delivered, but no words of yours are."
)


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


def for_move(
    table: Table, settings: ModelSettings, past: Sequence[Recollection], added: Mapping[str, str]
) -> Query:
    """`added` fills the placeholders of the game's own."""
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
    if game.hears_text(episode.brief) and not episode.for_person:
        fields["text"] = _TEXT
        lines.append('"text": what you say to the others, or ""')
    if _asks_beliefs(settings, episode):
        fields["belief"] = {"anyOf": [form := game.form_now(episode.brief, "offer", table.limits), _NULL]}
        lines.append(
            '"belief": in private, the terms that you take to be agreed, '
            f"{text_interface.sketch(form)}, or null"
        )
    parts = {
        "rules": f"{game.rules_in_words(episode.brief)}\n{text_interface.QUOTES}"
        + _FOR_PERSON * episode.for_person,
        "format": "\n".join(["Reply with one JSON object, which has these fields:", *lines]),
        "brief": game.brief_in_words(episode.brief, table.facts),
        **added,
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
    filled = defaultdict(str, parts)  # Another game's placeholder is left blank.
    *system, user = (
        re.sub(r"\n{3,}", "\n\n", Template(half).safe_substitute(filled)).strip() for half in settings.halves
    )
    return [*({"role": "system", "content": text} for text in system), {"role": "user", "content": user}]


def _asks_beliefs(settings: ModelSettings, episode: Episode) -> bool:
    return not episode.game.table_kind.deal_is_final if settings.beliefs is None else settings.beliefs


def read_move(table: Table, settings: ModelSettings, call: Call) -> Move:
    answer, thought = read_reply(call, "move")
    note = "\n\n".join(filter(None, [thought, str(answer.get("reasoning") or "")]))[: limits.NOTE_CHARS]
    stated = "belief" in answer and _asks_beliefs(settings, table.episode)
    belief = ({} if answer["belief"] is None else answer["belief"]) if stated else None
    return text_interface.make_move(
        table, answer["move"], answer.get("terms"), answer.get("text"), note, belief
    )
