"""How many hubs a run gets on this machine."""

from itertools import groupby, takewhile
from pathlib import Path

from dealhall.journal.block import Block
from dealhall.journal.study import Entrant, Grants, Study
from dealhall.market.game import rules_half
from dealhall.protocol import REFEREE
from dealhall.protocol.registry import is_own
from dealhall.runtime.confinement.sandbox import obstacle
from dealhall.runtime.machine import Machine
from dealhall.study.lineups import plans
from dealhall.study.preflight import is_own_script

MOST_HUBS = 256
_MOST_CHOSEN = 32  # One process writes the journal, and more hubs would wait for it.
_MIB = 2**20
_HUB_BYTES = 300 * _MIB
_OWN_AGENT_BYTES = 60 * _MIB
_OUTSIDE_AGENT_BYTES = 1024 * _MIB  # Unless its entry says how much it needs.
# For each hub. With less, starting it costs more than it saves.
_LEAST_BLOCKS = 8
_LEAST_SEATS = 3000  # Over all episodes. Built-in agents play so many in about a second.


def hubs_for(study: Study, folder: Path, machine: Machine, episodes_left: int) -> int:
    """`folder` is the study's."""
    share = episodes_left / study.episodes
    blocks = sum(one.blocks * one.lineups for one in study.conditions)
    if any(one.after for one in study.conditions):  # Blocks of one number then go to one hub.
        blocks = max(one.blocks for one in study.conditions)
    seats = sum(one.all_episodes * sum(one.seats.values()) for one in study.conditions)
    # Our own agents and their hub keep two cores busy. Any other may think for all of its allowance.
    cores_each = max(2, 1 + sum(not _is_light(entrant) for entrant in study.agents))
    bytes_each = _HUB_BYTES + sum(map(_bytes, study.agents))
    count = min(
        _MOST_CHOSEN,
        machine.cores // cores_each,
        int(0.75 * machine.free_bytes / bytes_each),
        int(share * blocks / _LEAST_BLOCKS),
        int(share * seats / _LEAST_SEATS),
    )
    if count < 2 or not all(_may_be_copied(entrant, folder) for entrant in study.agents):
        return 1
    return 1 if _has_open_floor(study) else count


def _is_light(entrant: Entrant) -> bool:
    return is_own(entrant.use) and entrant.role != REFEREE


def _bytes(entrant: Entrant) -> float:
    if _is_light(entrant):
        return _OWN_AGENT_BYTES
    granted = entrant.grants.memory_gib
    return _OUTSIDE_AGENT_BYTES if granted == Grants().memory_gib else granted * 1024 * _MIB


def _may_be_copied(entrant: Entrant, folder: Path) -> bool:
    """Not if its copies would share something: a model's rate limit, a server, a GPU, or files to write."""
    if entrant.confined:
        paths = (folder / name for name in entrant.grants.files)
        devices = any(str(path).startswith("/dev") or not (path.is_file() or path.is_dir()) for path in paths)
        return not (entrant.grants.network or devices or obstacle())
    return is_own_script(entrant)


def _has_open_floor(study: Study) -> bool:
    """There, outcomes turn on who is quicker."""
    game, first_blocks = rules_half(study.game), takewhile(lambda plan: plan.block == 1, plans(study))
    by_condition = groupby(first_blocks, key=lambda plan: plan.condition)
    return any(Block(game, next(group)).open_floor for _, group in by_condition)
