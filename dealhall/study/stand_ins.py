"""Reads which agent plays for a person who is missing.

Every role has a built-in one, which plays in the hub's process. A study's own comes before it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dealhall.agents.preflight import Setting
from dealhall.base.errors import UserError, suggest
from dealhall.base.sources import Source
from dealhall.journal.plan import is_stand_in_copy
from dealhall.journal.study import Entrant, StandIn, Study
from dealhall.market.game import Game
from dealhall.protocol.registry import find_agent, short_name
from dealhall.study.agents import AgentEntries, AgentEntry, own_agents, read_use, with_weights
from dealhall.study.preflight import prepared

_KEY = ("people", "stand_in")
_LAUNCHED_COPIES = 32  # Of a role, unless its entry says. Each is started only when it is about to be needed.


def usual_stand_in(game: type[Game], role: str) -> str | None:
    return game.stand_ins.get(role) or next(iter(own_agents(game.public, role)), None)


def read_stand_ins(source: Source, given: object, game: type[Game], roles: Sequence[str]) -> dict[str, str]:
    """The built-in agent of each role. `given` has those that `StandInReader` found."""
    chosen = dict(game.stand_ins)
    for role in roles:
        if not (usual := usual_stand_in(game, role)):
            name = game.public.name
            raise source.error(("agents",), f"The {name} game has no agent to stand in for a {role}.")
        chosen[role] = usual
    return chosen | (given if isinstance(given, dict) else {})


@dataclass(frozen=True)
class StandInReader:
    source: Source
    game: type[Game]
    roles: Sequence[str]
    folder: Path
    begun: Study | None

    def choose(self, given: object, entries: AgentEntries) -> tuple[dict[str, str], AgentEntries]:
        """The built-in agents that were chosen, by role, and an entry for each role with any other."""
        wanted = {entry.entrant.role for entry in entries if entry.entrant.human}
        by_role = self._named(given, entries)
        for entry in (entry for entry in entries if entry.stands_in):
            if not wanted:
                raise self.source.error((*entry.key_path, "stand_in"), "No agent has human = true.")
            by_role.setdefault(entry.entrant.role, entry)
        for entry in (entry for entry in entries if entry.stands_in):
            if not any(one.key_path == entry.key_path for role, one in by_role.items() if role in wanted):
                why = "It would never play: its roles have no people, or have another stand-in."
                raise self.source.error((*entry.key_path, "stand_in"), why)
        built_in = {role: entry.entrant.use or "" for role, entry in by_role.items() if self._is_plain(entry)}
        others = [entry for role, entry in by_role.items() if role in wanted - built_in.keys()]
        return built_in, [entry._replace(stands_in=True) for entry in others]

    def finish(self, entry: AgentEntry, entries: AgentEntries) -> StandIn:
        """`entries` are the file's. `entry` has its files' digests by now."""
        agent, options = entry.entrant, entry.options
        if agent.replicates:
            raise self.source.error((*entry.key_path, "replicates"), "A stand-in cannot have replicates.")
        for other in (one for one in entries if is_stand_in_copy(one.entrant.name) and not one.stands_in):
            raise self.source.error((*other.key_path, "name"), "That name is kept for a stand-in's copy.")
        if kind := prepared(agent.use):
            try:
                options = kind.resolve_options(options, Setting(self.game.public.name, self.folder))
            except UserError as mistake:
                advice = " Give its options in [[agents]], with stand_in = true." * (entry.key_path == _KEY)
                why = f"The agent {entry.family!r} cannot stand in. {mistake}{advice}"
                raise self.source.error(entry.key_path, why) from None
        agent = with_weights(
            self.source, agent.model_copy(update={"name": entry.family}), [options], self.folder
        )
        copies = [one for one in entries if one.key_path == entry.key_path and one.entrant.role == agent.role]
        stated = copies and copies[0].stands_in and "copies" in self.source.data["agents"][entry.key_path[1]]
        return StandIn(
            agent=agent, options=options, copies=len(copies) if agent.remote or stated else _LAUNCHED_COPIES
        )

    def _named(self, given: object, entries: AgentEntries) -> dict[str, AgentEntry]:
        if not isinstance(given, dict):
            return self._find(given, entries)
        named = {}
        for key, word in given.items():
            role = self.source.choose(_KEY, key, self.roles, "role")
            if not (entry := self._find(word, entries).get(role)):
                raise self.source.error(_KEY, f"The agent {word!r} does not play a {role}. See its roles.")
            named[role] = entry
        return named

    def _find(self, word: object, entries: AgentEntries) -> dict[str, AgentEntry]:
        """What a word names, for each role that it plays."""
        if not isinstance(word, str):
            raise self.source.error(_KEY, f"It must name an agent, or one for each role, not {word!r:.80}.")
        programs, public = [entry for entry in entries if not entry.entrant.human], self.game.public
        named = [entry for entry in programs if entry.family.casefold() == word.strip().casefold()]
        use = find_agent(word, public.name)
        # An event that began with a built-in agent keeps it, though an entry shares its name.
        kept = self.begun and not self.begun.stand_ins and use in own_agents(public)
        if named and not kept and not (named[0].entrant.use == use and self._is_plain(named[0])):
            return {entry.entrant.role: entry for entry in named}
        if not use and ".py" not in word.casefold():
            known = [*(entry.family for entry in programs), *map(short_name, own_agents(public))]
            raise self.source.error(_KEY, f"There is no stand-in {word!r}. {suggest(word, known)}")
        try:
            name, use = read_use(word, public, self.folder)
        except UserError as mistake:
            raise self.source.error(_KEY, f"There is no stand-in {word!r}. {mistake}") from None
        agent = Entrant(name=name, role="", use=use)
        if agent.outside:
            owners = (entry.entrant.owner for entry in programs if entry.entrant.use == use)
            agent = agent.model_copy(update={"owner": next(owners, name.casefold())})
        return {r: AgentEntry(agent.model_copy(update={"role": r}), {}, name, _KEY) for r in self.roles}

    def _is_plain(self, entry: AgentEntry) -> bool:
        """It is the game's own, and quick, so it can play in the hub's process."""
        agent = entry.entrant
        return agent.use in own_agents(self.game.public) and not entry.options and not agent.replicates
