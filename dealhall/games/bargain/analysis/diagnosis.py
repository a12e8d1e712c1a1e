"""What was to be had in a case."""

from dealhall.analysis.diagnosis.traits import Diagnosis
from dealhall.games.bargain.analysis.scale import range_of

DIAGNOSIS = Diagnosis(
    lambda briefs, seat, table: (briefs[seat]["facts"]["no_deal"], range_of(briefs[seat]["facts"])[1]),
    "Offers and terms run from no deal, at 0%, to its best deal, before any cost of delay.",
)
