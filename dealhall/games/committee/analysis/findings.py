"""How a meeting is examined: as any talk over scored issues, but a blocker's threshold does not bind it."""

from functools import partial

from dealhall.analysis.grounding import conduct
from dealhall.analysis.grounding.beliefs import divergences
from dealhall.analysis.grounding.contradictions import contradictions
from dealhall.analysis.grounding.firmness import broken_final_offers
from dealhall.analysis.grounding.games import Grounding
from dealhall.games.committee.public import BLOCKER

GROUNDING = Grounding(
    finders=[partial(conduct.below_thresholds, exempt_role=BLOCKER)],
    general=(divergences, conduct.stale_acceptances, contradictions, broken_final_offers),
)
