"""For an agent's author: a seat in the trust paper's committee of five."""

from dealhall.games.committee.public import BLOCKER, GENERAL, HARD_BARGAINER
from dealhall.study.authoring import Authoring

AUTHORING = Authoring("committee", starter="starter", seats={GENERAL: 2, HARD_BARGAINER: 2, BLOCKER: 1})
