"""What the link that somebody opened says of them."""

import unicodedata
from typing import NamedTuple
from urllib.parse import parse_qsl

from dealhall.hosted.participant_ids import is_placeholder, plain_id
from dealhall.journal.people import People

ID_CHARS = 200


class Link(NamedTuple):
    participant: str | None
    placeholder: str | None  # What stood where an id should have been filled in.
    study_id: str | None
    session_id: str | None
    from_prolific: bool


def read_link(people: People, query: str, participant: str | None = None) -> Link:
    """A `participant` that is given outright comes before any in the link."""
    pairs = parse_qsl(query.removeprefix("?"), keep_blank_values=True)

    def values(*names: str) -> list[str]:
        return [value for name in names for key, value in pairs if key == name]

    ids = [participant or "", *values(*people.id_parameters)]
    study_id, session_id = (_first_filled(values(name)) for name in ("STUDY_ID", "SESSION_ID"))
    return Link(
        participant=_first_filled(ids),
        placeholder=next(filter(is_placeholder, ids), None),
        study_id=study_id if study_id and is_one_line(study_id) else None,
        session_id=session_id if session_id and is_one_line(session_id) else None,
        from_prolific=people.on_prolific or bool(values("PROLIFIC_PID")),
    )


def is_one_line(id: str) -> bool:
    return len(id) <= ID_CHARS and not any(unicodedata.category(letter) == "Cc" for letter in id)


def _first_filled(values: list[str]) -> str | None:
    filled = (one for one in values if plain_id(one) and not is_placeholder(one))
    return next((unicodedata.normalize("NFC", one.strip()) for one in filled), None)
