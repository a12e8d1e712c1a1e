"""For an agent's author: the nine published engines as rivals, in all three markets."""

import math
import tomllib
from collections.abc import Sequence
from pathlib import Path

from dealhall.study.authoring import Authoring, Tables


class _Freight(Authoring):
    def first_study(self, roles: Sequence[str]) -> Tables:
        condition = {"name": "balanced", "blocks": 20, "episodes": self.episodes}
        return {"agents": [{"name": "opt2"}, {"name": "rv"}], "conditions": [condition]}

    def benchmark_study(self, roles: Sequence[str]) -> Tables:
        """The markets of the built-in study, with a seat more, for whole cycles of their line-ups."""
        study = tomllib.loads(Path(__file__).with_name("studies").joinpath("freight.toml").read_text("utf-8"))
        markets = [condition for condition in study["conditions"] if condition["name"] != "duel"]
        for market in markets:
            seats = {role: count + (role in roles) for role, count in market["seats"].items()}
            cycle = math.prod(math.comb(len(study["agents"]) + (r in roles), n) for r, n in seats.items())
            market |= {
                "seats": seats,
                "episodes": self.episodes,
                "blocks": cycle * math.ceil(self.blocks / cycle),
            }
        return {"agents": study["agents"], "conditions": markets}

    def check_study(self, role: str) -> Tables:
        return {
            "rules": {"lane_price_max": 2000, "volatility": 0},  # Every load is worth carrying.
            "agents": [
                {"name": "r", "roles": [one for one in self.public.roles if one != role], "copies": 2}
            ],
            "conditions": [{"episodes": 2}],
        }


AUTHORING = _Freight("freight", starter="starter", blocks=40, episodes=12)
