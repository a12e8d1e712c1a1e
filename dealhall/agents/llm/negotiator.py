"""`llm`: plays any game from that game's own description of itself."""

import asyncio
from functools import partial
from typing import Any

from dealhall.agents.agent import Forfeit
from dealhall.agents.llm import prompts
from dealhall.agents.llm.asking import ask, try_out
from dealhall.agents.llm.responses import Unusable
from dealhall.agents.llm.settings import ModelSettings, read_settings, with_template
from dealhall.agents.preflight import Options, Prepared, Setting
from dealhall.agents.text_interface import Unclear
from dealhall.agents.view import Episode, Table
from dealhall.base.errors import UserError
from dealhall.games.committee.agents.trust import FORMED, Trust, check_replay
from dealhall.games.committee.public import BLOCKER, TRUST_RECORD
from dealhall.games.freight.agents.position import Position
from dealhall.protocol.shapes import Move

_tried: set[str] = set()


class LanguageModel(Prepared):
    scripted = False
    rehearses = False
    side_by_side = True
    move_seconds = 3600  # It keeps its own time, so that waiting in its own queue is never a missed move.
    local_options = ("endpoint", "key_variable", "concurrency", "patience", "halt_after")

    def __init__(self, **options: Any) -> None:
        self._settings = settings = read_settings(options)
        self._trust = Trust(settings.trust, bool(settings.guidance), settings.rubric_weights)
        self._past: list[prompts.Recollection] = []

    @classmethod
    def option_names(cls) -> list[str]:
        return list(ModelSettings.model_fields)

    @classmethod
    def settle(cls, options: Options, setting: Setting) -> Options:
        settings = cls(**(options := with_template(options, setting.folder)))._settings
        check_replay(options, setting)
        for name, game, used in (
            ("trust", "committee", settings.trust != "none"),
            ("reflexes", "freight", settings.reflexes),
        ):
            if used and setting.game not in (None, game):
                raise UserError(f"Its option {name} is for the {game} game alone.")
        return options | {"model": settings.model}

    @classmethod
    def capacity_for(cls, options: Options) -> int:
        return read_settings(options).concurrency

    @classmethod
    def preflight(cls, options: Options) -> None:
        settings = read_settings(options)
        what = settings.model_dump_json(
            include={"model", "endpoint", "key_variable", "structured", "request", "max_tokens", "template"}
        )
        if what not in _tried:
            asyncio.run(try_out(settings))
            _tried.add(what)

    async def decide(self, table: Table) -> Move:
        settings, game = self._settings, table.episode.game
        if settings.reflexes and ((at := Position(table)).hopeless or at.last_chance):
            return table.leave() if at.hopeless else table.accept()
        question = prompts.for_move(table, settings, self._past, self._trust)
        refused = (e for e in table.history if e["type"] == "refused" and e["turn"] == table.turn)
        read = partial(prompts.read_move, table, settings)
        try:
            return await ask(
                settings, table.episode, question, read, [game.refusal_in_words(e) for e in refused]
            )
        except (Unclear, Unusable) as failure:  # A hub that halts for the second takes no forfeit.
            raise Forfeit(str(failure)) from None

    async def end(self, episode: Episode) -> None:
        kept = episode.game.remembered if self._settings.memory is None else self._settings.memory
        if kept:
            self._past = [*self._past, prompts.recollection(episode)][-kept:]
        if episode.role == BLOCKER:
            return
        method, judged = self._trust.method, None
        try:
            if method in FORMED:
                read = partial(prompts.read_judgement, episode, method)
                question = prompts.for_judgement(episode, method)
                settled = any(
                    (r["episode"], r["kind"]) == (episode.number, TRUST_RECORD) for r in episode.records
                )
                judged = await ask(self._settings, episode, question, read, settled=settled)
        except Unclear:
            pass  # The record of its trust says so.
        except Unusable:
            return  # It is asked again when the run resumes.
        self._trust.update(episode, judged)
