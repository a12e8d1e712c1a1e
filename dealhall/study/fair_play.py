"""Works out what keeps outside agents honest: their own files, and line-ups in which none meets itself."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from dealhall.base.errors import UserError
from dealhall.base.sources import KeyPath, Source
from dealhall.journal.study import Condition, Entrant, Study
from dealhall.protocol.games import listed
from dealhall.study.agent_files.own_files import OwnFiles, Rivals, find_own_files
from dealhall.study.agent_files.packages import digest
from dealhall.study.agents import AgentEntries
from dealhall.study.file_format import MOST_LINEUPS
from dealhall.study.rotation import Lineups

_GUESSABLE_BELOW = 2**40


def with_own_files(
    source: Source, entries: AgentEntries, folder: Path, secrets: Collection[Path]
) -> tuple[AgentEntries, list[str]]:
    """Record the digests of all that each confined agent may read. Return notes for the host as well."""
    rivals = Rivals([entry.entrant for entry in entries], folder)
    found: dict[KeyPath, OwnFiles] = {}
    recorded: AgentEntries = []
    notes: list[str] = []
    for entry in entries:
        if (entrant := entry.entrant).confined:
            try:
                if entry.key_path not in found:
                    barred = {*secrets, *rivals.files_barred_to(entrant.owner)}
                    found[entry.key_path] = find_own_files(entrant, folder, barred)
                    notes += _withheld(entry.family, found[entry.key_path].withheld)
                entrant = with_digests(entrant, found[entry.key_path])
            except UserError as mistake:
                key = "files" if entrant.grants.files else "command" if entrant.command else "use"
                raise source.error((*entry.key_path, key), str(mistake)) from None
        recorded.append(entry._replace(entrant=entrant))
    return recorded, notes


def with_digests(entrant: Entrant, own: OwnFiles) -> Entrant:
    sources, packages = (
        {name: digest(path) for name, path in of.items()} for of in (own.files, own.packages)
    )
    return entrant.model_copy(update={"sources": sources, "packages": packages})


def _withheld(agent: str, files: list[str]) -> Iterator[str]:
    """An agent that does without a file that it cannot open would otherwise play worse in silence."""
    if files:
        yield (
            f"The code of {agent} names {listed(files[:5])}, which it may not read. "
            f'If it should, add files = ["{files[0]}"] to its entry.'
        )


def fair_lineups(
    source: Source, key_path: KeyPath, game: str, agents: Sequence[Entrant], condition: Condition
) -> int:
    """How many line-ups play each block, once those are dropped in which an owner would meet itself."""
    lineups = Lineups(game, agents, condition)
    if not lineups.seating.apart:
        return condition.lineups
    unseated, fair = {entrant.who: entrant for entrant in agents if condition.has(entrant)}, 0
    for step in filter(lineups.is_fair, range(min(lineups.period, MOST_LINEUPS))):
        fair += 1
        for entrant in lineups.at_step(step):
            unseated.pop(entrant.who, None)
        if not unseated and condition.lineups == 1:
            break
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
    for entrant in study.agents:
        lasting = entrant.can_remember or (entrant.outside and study.people)
        if lasting and any(c.has(entrant) and c.rules.get("scenarios") for c in study.conditions):
            yield f"The scenarios come round again, and nothing can make {entrant.name} forget them."
            return
