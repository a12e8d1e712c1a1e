"""For an agent's author: each scripted buyer is a partner in turn, and a rival."""

from dealhall.study.authoring import Authoring

AUTHORING = Authoring("allocation", starter="starter")
