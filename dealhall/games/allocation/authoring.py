"""For an agent's author: each scripted buyer is a partner in turn, and a rival."""

from dealhall.study.authoring import Authoring

# With new projects in each round, a block averages out more luck.
AUTHORING = Authoring("allocation", starter="starter", rules={"projects": "changing"}, blocks=40)
