"""`llm`: plays any game from that game's own description of itself."""

import asyncio
from typing import Any

from dealhall.agents.llm.asking import try_out
from dealhall.agents.llm.player import ModelPlayer
from dealhall.agents.llm.settings import option_names, read_settings, settings_types, with_template
from dealhall.agents.preflight import Options, Prepared, Setting
from dealhall.agents.view import Episode, Table
from dealhall.base.errors import UserError
from dealhall.protocol.registry import manifest_of
from dealhall.protocol.shapes import Move

_tried: set[str] = set()


class LanguageModel(Prepared):
    scripted = False
    rehearses = False
    side_by_side = True
    move_seconds = 3600  # It keeps its own time, so that waiting in its own queue is never a missed move.
    local_options = ("endpoint", "key_variable", "concurrency", "patience", "halt_after")

    def __init__(self, **options: Any) -> None:
        self._options = options
        self._player: ModelPlayer | None = None  # The game is not known before the first brief.

    @classmethod
    def option_names(cls) -> list[str]:
        return option_names()

    @classmethod
    def resolve_options(cls, options: Options, setting: Setting) -> Options:
        options = with_template(options, setting.folder)
        for game in [setting.game] if setting.game else settings_types():
            _player_of(game, options).check(options, setting)
        if setting.game:
            _check_switches(setting.game, options)
        return options | {"model": read_settings(options).model}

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
        return await self._player_in(table.episode).decide(table)

    async def end(self, episode: Episode) -> None:
        await self._player_in(episode).end(episode)

    def _player_in(self, episode: Episode) -> ModelPlayer:
        self._player = self._player or _player_of(episode.game.name, self._options)
        return self._player


def _player_of(game: str, options: Options) -> ModelPlayer:
    manifest = manifest_of(game)
    kind: type[ModelPlayer] = manifest.load(manifest.llm) if manifest.llm else ModelPlayer
    return kind(options)


def _check_switches(game: str, options: Options) -> None:
    own = settings_types()[game].model_fields if game in settings_types() else {}
    for other, kind in settings_types().items():
        for name in kind.switches:
            if name in options and name not in own and options[name] != kind.model_fields[name].default:
                raise UserError(f"Its option {name} is for the {other} game alone.")
