"""Works out who may play in a condition, with which options, and in how many seats."""

from collections.abc import Sequence
from pathlib import Path

from dealhall.base.sources import KeyPath, Source
from dealhall.journal.study import Roster
from dealhall.market.game import Game, Rules
from dealhall.study.agents import AgentEntries, check_options, options_of
from dealhall.study.file_format import ConditionTable

EVERYONE = "*"


def read_roster(
    source: Source,
    key_path: KeyPath,
    table: ConditionTable,
    roles: Sequence[str],
    entries: AgentEntries,
    folder: Path,
) -> Roster:
    names = _callable_by(entries)
    here = (*key_path, "agents")
    chosen = dict.fromkeys(roles, names)
    if isinstance(table.agents, list):
        chosen = dict.fromkeys(roles, _names(source, here, table.agents, names, "agent"))
    elif isinstance(table.agents, dict):
        for word, listed in table.agents.items():
            role = source.choose((*here, word), word, roles, "role")
            able = _callable_by([entry for entry in entries if entry.entrant.role == role])
            chosen[role] = _names(source, (*here, word), listed, able, role)
    elif table.agents is not None:
        raise source.error(here, "It must be a list of names, or a table with such a list for a role.")

    roster: Roster = {role: {} for role in roles}
    here = (*key_path, "options")
    overrides = {
        source.choose((*here, word), word, [*names, EVERYONE], "agent"): given
        for word, given in table.options.items()
    }
    general = overrides.get(EVERYONE, {})
    untaken = dict(general)
    for entrant, options, family, *_ in entries:
        if entrant.name in chosen[entrant.role] or family in chosen[entrant.role]:
            known = options_of(entrant.use, folder) if entrant.use and general else None
            for key in (key for key in general if known is None or key in known):
                options = options | {key: general[key]}
                untaken.pop(key, None)
            for name in (family, entrant.name):
                check_options(source, (*here, name), entrant.use, overrides.get(name, {}), folder)
                options = options | overrides.get(name, {})
            roster[entrant.role][entrant.name] = options
    for key in untaken:
        raise source.error((*here, EVERYONE, key), f"No agent of this condition has an option {key!r}.")
    return roster


def _callable_by(entries: AgentEntries) -> list[str]:
    return [name for entry in entries for name in (entry.entrant.name, entry.family)]


def _names(source: Source, key_path: KeyPath, listed: object, known: list[str], what: str) -> list[str]:
    if not isinstance(listed, list):
        raise source.error(key_path, f"It must be a list in [brackets], not {listed!r:.80}.")
    return [source.choose(key_path, word, known, what) for word in listed]


def headcount(roster: Roster, entries: AgentEntries) -> dict[str, int]:
    return {
        role: sum(e.human or 1 for e, *_ in entries if e.role == role and e.name in names)
        for role, names in roster.items()
    }


def read_seats(
    source: Source,
    key_path: KeyPath,
    table: ConditionTable,
    game: type[Game],
    rules: Rules,
    agents: dict[str, int],
) -> dict[str, int]:
    """`agents` counts those of each role. Roles with no seat are left out."""
    seats = game.default_seats(rules, agents)
    words = {source.choose((*key_path, word), word, agents, "role"): word for word in table.seats}
    seats |= {role: table.seats[word] for role, word in words.items()}
    for role, count in seats.items():
        if count > agents[role]:
            raise source.error(
                (*key_path, words.get(role, role)) if role in words else key_path,
                f"{count} {role} seats need as many agents, and there are {agents[role]}. "
                f"{'Seat fewer, add' if role in words else 'Add'} agents, or set copies on one.",
            )
    try:
        game.check_seats(rules, seats)
    except ValueError as error:
        raise source.error(key_path if table.seats else key_path[:-1], str(error)) from None
    return {role: count for role, count in seats.items() if count}
