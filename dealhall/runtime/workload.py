"""What a hub is to play, and how much of it the journal holds already."""

from collections.abc import Iterable
from typing import NamedTuple

from dealhall.broker.halting import tokens_in
from dealhall.broker.resuming import ResumeState
from dealhall.broker.state import Injected
from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import in_blocks, incidents
from dealhall.journal.plan import AgentId, Plan
from dealhall.journal.store import Journal
from dealhall.journal.study import Study


class Workload(NamedTuple):
    plans: Iterable[Plan]
    past: ResumeState
    injected: Injected | None = None


def expelled(journal: Journal) -> set[AgentId]:
    return {AgentId(one.agent, one.role) for one in incidents(journal) if one.kind == "expelled"}


def resume_state(journal: Journal, study: Study) -> ResumeState:
    records = in_blocks(journal, Kind.RECORD) if study.hub.token_budget else ()
    built_in = study.built_in
    believed = {one.agent.role for one in study.stand_ins if one.agent.built_in}
    return ResumeState(
        journal.of_episodes,
        starts=journal.count(Kind.START),
        episodes=journal.count(Kind.OUTCOME),
        opened=set(journal.episodes_with(Kind.BLOCK)),
        closed=set(journal.episodes_with(Kind.CLOSE)),
        expelled=expelled(journal),
        tokens_spent=sum(
            tokens_in(entry.body)
            for plan, entry in records
            if (who := plan.place(entry.body["seat"]).who) in built_in
            or ("stand_in" in entry.body and who.role in believed)
        ),
    )
