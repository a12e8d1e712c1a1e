"""The debrief's tables: who missed a shared interest, every side's points, and each group's result."""

from collections.abc import Iterator

from dealhall.analysis.slides import Column, Slide, table_slides
from dealhall.games.bargain.debrief.groups import Class
from dealhall.games.bargain.debrief.marks import show_value
from dealhall.games.bargain.public.points import on_curve
from dealhall.games.bargain.public.words import number_in_words

_MOST_SIDES = 4  # That fit across a slide.
_MOST_VALUES = 41  # Three slides of points.


def shared_interests(room: Class) -> Iterator[Slide]:
    able = [group for group in room.deals if group.ending.shared_interests]
    if not able:
        return
    rows = [
        [
            str(number),
            " and ".join(names),
            issue,
            show_value(ending.terms[issue]),
            show_value(ending.shared_interests[issue]),
        ]
        for number, ending, names, _ in able
        if ending.terms
        for issue in ending.missed_interests
    ]
    missed = sum(bool(group.ending.missed_interests) for group in able)
    title = (
        f"{missed} of {len(able)} deals missed a shared interest"
        if missed
        else "No deal missed a shared interest"
    )
    wanted = "; ".join(
        f"{issue}: {show_value(best)}" for issue, best in able[0].ending.shared_interests.items()
    )
    same = all(group.ending.shared_interests == able[0].ending.shared_interests for group in able)
    note = f"Every side wanted {wanted}" if same else "On these issues, every side wanted the same"
    columns = [Column("No.", 1, True), Column("Who", 5), Column("Issue", 2.4)]
    yield from table_slides(
        title, room.subtitle(note), [*columns, Column("They chose", 2.4), Column("All wanted", 2.4)], rows
    )


def role_sheets(room: Class) -> Iterator[Slide]:
    """Only where the points are few, are the whole story, and were the same for all."""
    sides = room.facts
    if not room.alike or len(sides) > _MOST_SIDES or any(side["bonuses"] for side in sides):
        return
    rows = []
    for name, issue in sides[0]["issues"].items():
        given = [side["points"][name] for side in sides]
        for place, value in enumerate(
            issue.get("options") or sorted({at for curve in given for at, _ in curve})
        ):
            points = (one[value] if isinstance(one, dict) else on_curve(one, value) for one in given)
            rows.append(["" if place else name, show_value(value), *map(number_in_words, points)])
    if len(rows) <= _MOST_VALUES:
        rows.append(["No deal", "", *(number_in_words(side["no_deal"]) for side in sides)])
        columns = [
            Column("Issue", 1.3),
            Column("Option", 1.7),
            *(Column(side, 1, True) for side in room.sides),
        ]
        yield from table_slides("What each side wanted", room.subtitle(f"In {room.unit}"), columns, rows)


def group_by_group(room: Class) -> Iterator[Slide]:
    """In the order of their numbers. Sides' points are on different scales, so nobody is ranked here."""
    columns, few = [Column("No.", 1, True)], len(room.sides) <= _MOST_SIDES
    columns += (
        [c for side in room.sides for c in (Column("", 1.5, True), Column(side, 2.7))]
        if few
        else [Column("Who", 8)]
    )
    columns += [Column(room.price, 1.6, True)] if room.price else []
    rows = []
    for group in room.groups:
        paid = zip(map(number_in_words, group.ending.payoffs), group.names, strict=True)
        cells = [cell for pair in paid for cell in pair] if few else [", ".join(group.names)]
        price = (
            [show_value(group.ending.terms[room.price]) if group.ending.terms else ""] if room.price else []
        )
        rows.append([str(group.number), *cells, *price, group.verdict])
    title = f"{room.word.capitalize()} by {room.word}"
    yield from table_slides(title, room.subtitle(f"In {room.unit}"), [*columns, Column("Outcome", 3.1)], rows)
