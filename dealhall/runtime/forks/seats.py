"""Decides who holds each seat of a fork: the agent that held it, or a newcomer."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.agents.loading import split_file
from dealhall.base.errors import UserError
from dealhall.base.sources import ArgumentSource
from dealhall.journal.plan import Place
from dealhall.journal.study import Entrant, Grants
from dealhall.protocol import REFEREE
from dealhall.protocol.games import public_half
from dealhall.runtime.forks.point import ForkPoint
from dealhall.study.agent_files.own_files import Rivals, find_own_files
from dealhall.study.agent_files.packages import digest
from dealhall.study.agents import read_agents, referee_of, with_weights
from dealhall.study.fair_play import with_digests
from dealhall.study.preflight import prepare, prepared

Options = dict[str, Any]

_SOURCE = ArgumentSource(Path("fork"))


class Holder(NamedTuple):
    entrant: Entrant
    options: Options
    new: bool
    from_journal: bool = True  # As opposed to being named in the command.


class ForkSeats:
    def __init__(self, point: ForkPoint, folder: Path) -> None:
        self._point = point
        self._folder = folder
        self._game = public_half(point.study.game)

    def holder(self, place: Place, use: str | None, options: Options) -> Holder:
        """Without a `use`, the agent stays. Given other options, it counts as a newcomer."""
        if stand_in := self._point.stand_ins.get(place.seat):
            return self._for_person(place, use, stand_in, options)
        old = next(entrant for entrant in self._point.study.agents if entrant.who == place.who)
        if place.role == REFEREE:  # The game's own, whatever the journal says.
            if not (referees := referee_of(self._game)):
                raise UserError(f"The journal seats a referee, and {self._game.name} has none.")
            return Holder(referees[0], {}, new=False)
        if use is None and old.remote:
            raise UserError(
                f"{place.seat} was held by {old.name!r}, a remote agent, which cannot be started again. "
                f"Name a stand-in: --stand-in {place.seat}=USE"
            )
        if use is None or (not old.remote and use.casefold() == old.name.casefold()):
            return self._again(old, place, options)
        if known := self._known(use, place, options):
            return known
        parts, use = split_file(use), self._located(use)
        fresh = self._read({"use": use}, place.role, {})
        if not self._same_use(fresh, old):
            return self._newcomer({"use": use}, place.role, options)._replace(from_journal=False)
        if parts and self._changed(old):
            table = _table(old) | {"use": use, "name": _amended(old, "edited")}
            holder = self._newcomer(table, place.role, place.options | options)
        else:
            holder = self._again(old, place, options)
        return holder._replace(from_journal=not parts or old.grants != Grants())

    def _for_person(self, place: Place, use: str | None, stand_in: str, options: Options) -> Holder:
        if use is None:
            return self._newcomer({"use": stand_in}, place.role, options)
        if any(one.human and one.name.casefold() == use.casefold() for one in self._point.study.agents):
            raise UserError(
                f"{use!r} are people, who cannot be asked again. Name a program for {place.seat}."
            )
        if known := self._known(use, place, options):
            return known
        return self._newcomer({"use": self._located(use)}, place.role, options)._replace(from_journal=False)

    def _known(self, name: str, place: Place, options: Options) -> Holder | None:
        if not (known := self._of_the_study(name, place.role)):
            return None
        self._check_sources(*known, place.seat)
        return self._newcomer(_table(known[0]), place.role, known[1] | options)

    def _located(self, use: str) -> str:
        return f"{self._from_folder(parts[0])}:{parts[1]}" if (parts := split_file(use)) else use

    def _again(self, old: Entrant, place: Place, options: Options) -> Holder:
        self._check_sources(old, place.options, place.seat)
        local = kind.local_options if (kind := prepared(old.use)) else ()
        if any(key not in local and place.options.get(key) != value for key, value in options.items()):
            table = _table(old) | {"name": _amended(old, "other options")}
            return self._newcomer(table, place.role, place.options | options)
        if kind and options:
            kind(**place.options | options)  # It checks them.
        if old.confined and not old.owner:  # Its run listed only the file that it starts from.
            old = self._read(_table(old), old.role, {})
        return Holder(old.model_copy(update={"replicates": []}), place.options | options, new=False)

    def _of_the_study(self, name: str, role: str) -> tuple[Entrant, Options] | None:
        """An agent that the study launches under this name, with its options here or where it first plays."""
        point = self._point
        for one in point.study.stand_ins:
            if (one.agent.name.casefold(), one.agent.role) == (
                name.casefold(),
                role,
            ) and not one.agent.remote:
                return one.agent, one.options
        named = [e for e in point.study.programs if e.name.casefold() == name.casefold() and not e.remote]
        if not named or named[0].role == REFEREE:
            return None
        entrant = min(named, key=lambda entrant: entrant.role != role)
        condition = next(one for one in (point.condition, *point.study.conditions) if one.has(entrant))
        replicates = entrant.replicates or [{}]
        return entrant, condition.options_of(entrant) | replicates[
            (point.plan.replicate - 1) % len(replicates)
        ]

    def _from_folder(self, file: str) -> str:
        """Relative to the agents' folder, so that the journal holds no path of this machine."""
        path = Path(file.replace("\\", "/"))
        found = next((one for one in (self._folder / path, path) if os.path.isfile(one)), None)
        return os.path.relpath(found.parent.resolve() / found.name, self._folder) if found else file

    def _same_use(self, one: Entrant, other: Entrant) -> bool:
        ours, theirs = (split_file(entrant.use or "") for entrant in (one, other))
        if not (ours and theirs):
            return one.use == other.use
        return (
            ours[1] == theirs[1]
            and (self._folder / ours[0]).resolve() == (self._folder / theirs[0]).resolve()
        )

    def _read(self, table: dict[str, Any], role: str, options: Options) -> Entrant:
        tables = [table | {"roles": [role], "options": options}]
        entrant = read_agents(_SOURCE, tables, self._game, [role], self._folder)[0].entrant
        if not entrant.confined:
            return entrant
        barred = Rivals([*self._point.study.agents, entrant], self._folder).files_barred_to(entrant.owner)
        return with_digests(entrant, find_own_files(entrant, self._folder, barred))

    def _changed(self, old: Entrant) -> list[str]:
        paths = {name: self._folder / name for name in old.sources}
        return [
            name for name, path in paths.items() if not path.is_file() or digest(path) != old.sources[name]
        ]

    def _newcomer(self, table: dict[str, Any], role: str, options: Options) -> Holder:
        entrant, options = self._read(table, role, options), dict(options)
        alone = self._point.condition.model_copy(update={"roster": {role: {entrant.name: options}}})
        entrant = prepare(
            _SOURCE,
            entrant,
            self._game.name,
            {alone.name: alone.model_copy(update={"after": None})},
            self._folder,
        )
        return Holder(with_weights(_SOURCE, entrant, [options], self._folder), options, new=True)

    def _check_sources(self, old: Entrant, options: Options, seat: str) -> None:
        otherwise = f"or seat another with --stand-in {seat}=USE"
        for file in () if old.built_in else old.sources:
            if not os.path.isfile(self._folder / file):
                raise UserError(
                    f"The agent {old.name!r} plays from {file}, which is not in {self._folder}. "
                    f"Name the study's folder with --agents-in, {otherwise}."
                )
        try:
            now = with_weights(_SOURCE, self._read(_table(old), old.role, {}), [options], self._folder)
        except UserError as mistake:
            raise UserError(
                f"The agent {old.name!r} cannot be started again. {mistake} "
                f"Name the study's folder with --agents-in, {otherwise}."
            ) from None
        if old.built_in:  # Weights are recorded for every condition.
            changed = [file for file in now.sources if now.sources[file] != old.sources.get(file)]
        elif old.sources:
            changed = self._changed(old)
        else:  # All its code is installed.
            changed = [name for name in old.packages if now.packages.get(name) != old.packages[name]]
        if changed:
            raise UserError(
                f"{changed[0]} has changed since the run, so {old.name!r} is no longer the agent that "
                f"played. Restore it, {otherwise}."
            )


def _table(entrant: Entrant) -> dict[str, Any]:
    table = entrant.model_dump(include={"name", "use", "command", "transport", "owner"}, exclude_none=True)
    return table | entrant.grants.model_dump(exclude_defaults=True)


def _amended(entrant: Entrant, how: str) -> str:
    return f"{entrant.name[:60]} [{how}]"
