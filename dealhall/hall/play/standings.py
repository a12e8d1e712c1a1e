"""Works out a ladder's ratings anew, and stores them for its pages."""

from dealhall.hall.home import Hall
from dealhall.hall.play.ratings import Estimate


def rate_ladder(hall: Hall, ladder: int) -> dict[int, Estimate]:
    """Return those over all cases, by version."""
    return {}
