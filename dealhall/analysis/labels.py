"""What results call a condition's unit and roles, and how many decimals they show."""

import math
from collections.abc import Iterable

from dealhall.analysis.scale import Scale, Setting
from dealhall.journal.study import Study
from dealhall.protocol.games import Public

USUAL_PLACES, _MOST_PLACES = 2, 9


def places_for(payoffs: Iterable[float]) -> int:
    """For payoffs that may be any number: three decimals below 10, and more below 0.1."""
    largest = max(map(abs, payoffs), default=0) or 1
    return USUAL_PLACES if largest >= 10 else min(max(3, 3 - math.ceil(math.log10(largest))), _MOST_PLACES)


def figure(value: float, places: int, sign: str = "") -> str:
    """For a page, with a true minus."""
    return f"{value:{sign}z,.{places}f}".replace("-", "−")


def opening(words: str) -> str:
    """With a capital first. Unlike `str.capitalize`, it leaves the capitals of a name alone."""
    return words[:1].upper() + words[1:]


class Labels:
    """A game's own roles are nouns, such as "carrier". A case's are any words, such as "HR" or "first"."""

    def __init__(self, study: Study, game: Public, scale: Scale | None) -> None:
        self._by_case, self._usual = bool(scale), Setting("", game.unit)
        self.settings = {c.name: scale.setting(c) if scale else self._usual for c in study.conditions}

    @property
    def unit(self) -> str | None:
        """If all conditions have the same."""
        units = {setting.unit for setting in self.settings.values()} or {self._usual.unit}
        return units.pop() if len(units) == 1 else None

    @property
    def unit_in_words(self) -> str:
        return self.unit or "each case's own unit"

    def side(self, condition: str, role: str) -> str:
        return self.settings[condition].sides.get(role, role)

    def players(self, role: str, condition: str | None = None) -> str:
        """A plural, as in "among carriers"."""
        if self._by_case:
            return f"agents playing {self.side(condition, role) if condition else role}"
        return f"{role.replace('_', ' ')}s"

    def seats(self, condition: str, role: str, count: int) -> str:
        if self._by_case:
            return self.side(condition, role) + f" × {count}" * (count > 1)
        return f"{count} {role}{'s' * (count != 1)}"
