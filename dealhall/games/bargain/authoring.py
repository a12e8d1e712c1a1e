"""For an agent's author: a round robin on drawn cases, which no agent can know beforehand."""

from collections.abc import Sequence

from dealhall.protocol.registry import short_name
from dealhall.study.agents import own_agents
from dealhall.study.authoring import Authoring, Tables


class _Bargain(Authoring):
    def first_study(self, roles: Sequence[str]) -> Tables:
        """Its empty list of scenarios shows where a case of the author's would go."""
        agents = [{"name": name} for name in ("boulware", "conceder", "tit_for_tat")]
        return {"rules": {"scenarios": [], "turns": 20}, "agents": agents, "conditions": [{"blocks": 10}]}

    def benchmark_study(self, roles: Sequence[str]) -> Tables:
        agents = [{"name": short_name(use)} for use in own_agents(self.public)]
        return {"agents": agents, "conditions": [{"name": "drawn", "blocks": self.blocks}]}


AUTHORING = _Bargain("bargain", starter="starter", blocks=16)
