"""The plain sentences in which scripted parties give their reasons, and how they hear them."""

import re
from collections.abc import Iterable, Iterator

FOR = "I support this deal."
AGAINST = "I cannot support this deal."
_WISH = re.compile(r"On issue (.{1,200}?) I want (.{1,200}?), not (.{1,200}?)\.(?: |$)")

Wish = tuple[str, str, str]  # An issue, the option that is wanted, and the one that is not.


def tell_wishes(wishes: Iterable[Wish]) -> str:
    return "".join(
        f" On issue {issue} I want {wanted}, not {unwanted}." for issue, wanted, unwanted in wishes
    )


def hear_wishes(text: str) -> Iterator[Wish]:
    return ((found[1], found[2], found[3]) for found in _WISH.finditer(text))


def contradicts(vote: str, text: str) -> bool:
    return (FOR if vote == "reject" else AGAINST) in text
