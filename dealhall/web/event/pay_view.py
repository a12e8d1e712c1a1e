"""What a host is shown of pay, and the download of bonuses."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from starlette.responses import Response

from dealhall.hosted.live_event import Conflict, LiveEvent
from dealhall.hosted.pay_files import BONUS, bonus_lines, has_payable_id
from dealhall.hosted.pay_words import money


def pay_view(event: LiveEvent) -> dict[str, Any] | None:
    if not (payroll := event.payroll):
        return None

    def in_all(amounts: Iterable[Decimal]) -> str:
        return money(sum(amounts, Decimal(0)), payroll.rule.currency)

    owed = [(person, payroll.owed(person)) for person in event.participants.people.values()]
    listed = [sums.bonus for person, sums in owed if sums.bonus and has_payable_id(person)]
    return {
        "final": event.progress.is_final,
        "fees": in_all(sums.total - sums.bonus for _, sums in owed),
        "bonuses": in_all(sums.bonus for _, sums in owed),
        "total": in_all(sums.total for _, sums in owed),
        "file": {"people": len(listed), "sum": in_all(listed)},
        "without_id": [person.number for person, sums in owed if sums.bonus and not has_payable_id(person)],
        "in_survey": [
            person.number for person, sums in owed if sums.show_up and event.stage(person) == "survey"
        ],
    }


def bonus_download(event: LiveEvent) -> Response:
    if not event.payroll:
        raise Conflict("This study pays nobody: it has no [people.pay] table.")
    if not event.progress.is_final:
        raise Conflict("Sums can still change. End the event, and let its markets finish.")
    headers = {"content-disposition": f'attachment; filename="{BONUS}"', "cache-control": "no-store"}
    lines = bonus_lines(event.payroll, event.participants.people.values())
    return Response(lines, media_type="text/csv", headers=headers)
