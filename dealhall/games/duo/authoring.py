"""For an agent's author: each scripted player is a partner in turn, against two greedy ones."""

from dealhall.games.duo.public import HOME
from dealhall.study.authoring import Authoring

# The two roles are alike, so one is enough.
AUTHORING = Authoring("duo", starter="starter", roles=(HOME,), opponents=("greedy",), episodes=2)
