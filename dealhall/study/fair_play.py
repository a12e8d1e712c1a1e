"""Works out what keeps outside agents honest: their own files, and line-ups in which none meets itself."""

import json
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from dealhall.base.errors import UserError
from dealhall.base.sources import KeyPath, Source
from dealhall.journal.study import Condition, Entrant, Grants, Study
from dealhall.protocol.games import listed
from dealhall.study.agent_files import variables
from dealhall.study.agent_files.own_files import OwnFiles, Rivals, find_own_files
from dealhall.study.agent_files.packages import digest
from dealhall.study.agents import AgentEntries
from dealhall.study.file_format import MOST_LINEUPS
from dealhall.study.rotation import Lineups

_GUESSABLE_BELOW = 2**40
_BEFORE_CONFINEMENT = (
    "This run began under dealhall 0.1, and goes on by its rules: an agent may meet itself, and a remote "
    "one may meet a market twice. For a fair ranking, begin it again."
)


def with_own_files(
    source: Source, entries: AgentEntries, folder: Path, secrets: Collection[Path], begun: Study | None
) -> tuple[AgentEntries, list[str]]:
    """Record the digests of all that each confined agent may read. Return notes for the host as well."""
    rivals = Rivals([entry.entrant for entry in entries], folder)
    found: dict[tuple[KeyPath, str | None], OwnFiles] = {}
    recorded: AgentEntries = []
    notes: list[str] = []
    for entry in entries:
        if (entrant := entry.entrant).confined:
            try:
                if (whose := (entry.key_path, entrant.entry)) not in found:
                    barred = {*secrets, *rivals.files_barred_to(entrant.owner)}
                    found[whose] = find_own_files(entrant, folder, barred)
                    notes += _withheld(
                        entrant.name if entrant.entry else entry.family, found[whose], entrant.grants.env
                    )
                entrant = with_digests(entrant, found[whose])
            except UserError as mistake:
                key = "files" if entrant.grants.files else "command" if entrant.command else "use"
                key = "entries" if entrant.entry and key != "files" else key
                raise source.error((*entry.key_path, key), str(mistake)) from None
        recorded.append(entry._replace(entrant=entrant))
    if begun and any(one.outside and not one.owner for one in begun.agents):
        return _as_before_confinement(recorded, begun, notes), [_BEFORE_CONFINEMENT]
    return recorded, notes


def _as_before_confinement(entries: AgentEntries, begun: Study, lacks: list[str]) -> AgentEntries:
    """A run of dealhall 0.1 goes on by its own line-ups, if its agents are sure to be what they were."""
    known = {name for entrant in begun.agents for name in entrant.sources}
    unknown = [name for entry in entries for name in entry.entrant.sources if name not in known]
    if lacks or unknown or any(entry.entrant.grants != Grants() for entry in entries):
        cause = f"did not record {unknown[0]}" if unknown else "gave them all of your files and variables"
        raise UserError(
            f"That folder holds a run of dealhall 0.1, which {cause}, so its agents may not be the same now. "
            "Go on with that version, or name another folder with --out. Other commands read it as it is."
        )
    return [
        one._replace(entrant=one.entrant.model_copy(update={"owner": None, "packages": {}}))
        for one in entries
    ]


def with_digests(entrant: Entrant, own: OwnFiles) -> Entrant:
    sources, packages = (
        {name: digest(path) for name, path in of.items()} for of in (own.files, own.packages)
    )
    settings = variables.digests(entrant.grants.env)
    return entrant.model_copy(update={"sources": sources, "packages": packages, "variables": settings})


def _withheld(agent: str, own: OwnFiles, granted: Collection[str]) -> Iterator[str]:
    for key, names in (("files", own.withheld), ("env", variables.withheld(own.variables, granted))):
        if names:
            yield (
                f"The code of {agent} names {listed(names[:5])}, which it may not read. "
                f"If it should, add {key} = {json.dumps(names[:5], ensure_ascii=False)} to its entry."
            )


def fair_lineups(
    source: Source, key_path: KeyPath, game: str, agents: Sequence[Entrant], condition: Condition
) -> int:
    """How many line-ups play each block, once those are dropped in which an owner would meet itself."""
    lineups = Lineups(game, agents, condition)
    if not lineups.leaves_some_out:
        return condition.lineups
    unseated, fair = {entrant.who: entrant for entrant in agents if condition.has(entrant)}, 0
    for step in filter(lineups.is_fair, range(min(lineups.period, MOST_LINEUPS))):
        fair += 1
        for entrant in lineups.at_step(step):
            unseated.pop(entrant.who, None)
        if not unseated and condition.lineups == 1:
            break
    if any(entrant.entry for entrant in unseated.values()):
        few = ", ".join(f"{role} = {1 if at else 2}" for at, role in enumerate(condition.seats))
        raise source.error(
            key_path,
            f"These {sum(condition.seats.values())} seats cannot be filled so that no entrant meets itself. "
            f"Add agents, or seat fewer at a time under [[conditions]], as in seats = {{ {few} }}.",
        )
    if unseated:
        owners = [e.owner for e in unseated.values() if e.owner in lineups.seating.apart]
        raise source.error(
            key_path,
            f"{(owners or lineups.seating.apart)[0]!r} would have to bargain with itself, and is ranked "
            "against others. Give it one role or fewer copies, or add rivals or seats for them. To let it "
            "meet itself all the same, set self_play = true in [[conditions]].",
        )
    return fair if condition.lineups > 1 else 1


def warnings(study: Study) -> Iterator[str]:
    """What the study itself gives away."""
    if any(entrant.outside or entrant.human for entrant in study.agents) and any(
        condition.seed < _GUESSABLE_BELOW for condition in study.conditions
    ):
        yield "A player could guess this seed, and foresee the market. Name none for a secret one."
    for agent in (one.agent for one in study.stand_ins if one.agent.can_remember):
        if any(condition.rules.get("scenarios") for condition in study.conditions):
            yield f"The scenarios come round again, and nothing can make {agent.name} forget them."
            return
    for entrant in study.agents:
        lasting = entrant.can_remember or (entrant.outside and study.people)
        if lasting and any(c.has(entrant) and c.rules.get("scenarios") for c in study.conditions):
            yield f"The scenarios come round again, and nothing can make {entrant.name} forget them."
            return
