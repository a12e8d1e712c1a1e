"""The twelve numbers that a learned engine sees. Training and play both get them from `features`."""

from dealhall.games.freight.agents.position import Position

NAMES = (
    "time",
    "my_offers",
    "their_offers",
    "their_utility",
    "offer_stands",
    "my_utility",
    "have_offered",
    "trend_slope",
    "trend_start",
    "they_offered",
    "their_offer_count",
    "outlook",
)
OUTLOOK = NAMES.index("outlook")


def features(at: Position) -> list[float]:
    table, mine = at.table, at.mine
    theirs = [at.utility(offer.terms["price"]) for offer in table.their_offers]
    return [
        table.turn / table.episode.turns,
        len(table.my_offers) / at.moves,
        len(theirs) / at.moves,
        at.their_utility,
        float(at.theirs is not None),
        0.5 if mine is None else at.utility(mine),
        float(mine is not None),
        *_line(theirs),
        float(bool(theirs)),
        float(len(theirs)),
        at.outlook((at.worst + at.best) / 2 if mine is None else mine),
    ]


def _line(values: list[float]) -> tuple[float, float]:
    """The slope and intercept of the least-squares line through (0, values[0]), (1, values[1]) and so on."""
    n = len(values)
    if n < 2:
        return 0.0, values[0] if values else 0.5
    middle = (n - 1) / 2
    slope = sum([(i - middle) * value for i, value in enumerate(values)]) * 12 / (n * (n * n - 1))
    return slope, sum(values) / n - slope * middle
