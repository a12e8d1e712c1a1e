"""For an agent's author: drawn cases, from both sides, against opponents of several tempers."""

from dealhall.study.authoring import Authoring

AUTHORING = Authoring(
    "bargain",
    starter="starter",
    opponents=("bargain.boulware", "bargain.tit_for_tat", "bargain.champion"),
    blocks=10,
    episodes=2,
)
