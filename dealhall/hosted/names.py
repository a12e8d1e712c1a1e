"""What people are called in front of others. No two look alike."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache

from dealhall.hosted.participants import Person
from dealhall.journal.people import People

Namer = Callable[[int | str], str]

_LIKE_ONE_OF_OURS = re.compile(r".*#\d+|player\d+")


def _looks(name: str) -> str:
    """Without what the eye passes over: letter case, spaces and unseen characters."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(letter for letter in letters if unicodedata.category(letter)[0] not in "CZ")


def distinct_names(participants: Mapping[int, Person]) -> Mapping[int, str]:
    """By number. A name that could be taken for another's is followed by that number."""
    return _told_apart(tuple((number, person.name) for number, person in participants.items()))


@lru_cache(maxsize=32)  # Every open page keeps asking, and a hall has several events.
def _told_apart(names: tuple[tuple[int, str], ...]) -> Mapping[int, str]:
    looks = {number: _looks(name) for number, name in names}
    counts = Counter(looks.values())

    def is_clear(number: int) -> bool:
        seen = looks[number]
        return seen == f"player{number}" or (counts[seen] == 1 and not _LIKE_ONE_OF_OURS.fullmatch(seen))

    return {number: name if is_clear(number) else f"{name} #{number}" for number, name in names}


def namer(participants: Mapping[int, Person], people: People) -> Namer:
    """Gives what the room is shown of a person, by their number, or of an agent."""
    names = distinct_names(participants) if people.show_names else {}

    def shown(who: int | str) -> str:
        if isinstance(who, str):
            return who
        return names[who] if who in names and not participants[who].exit else f"Player {who}"

    return shown
