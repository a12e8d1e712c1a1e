"""The files that a host pays from: everybody's sums, and the lines for Prolific's bulk bonus form."""

from collections.abc import Iterable
from typing import Any

from dealhall.analysis.csv_cells import as_text
from dealhall.hosted.participant_ids import is_payable
from dealhall.hosted.participants import Person
from dealhall.hosted.pay import Payroll
from dealhall.hosted.private_table import write_table
from dealhall.hosted.progress import Progress
from dealhall.journal.store import Journal
from dealhall.runtime.keys import PRIVATE, write_private

PAY, BONUS = "pay.csv", "bonus.csv"
COLUMNS = (
    *("person", "participant", "name", "stage", "code", "settled", "currency"),
    *("show_up", "performance", "waiting", "bonus", "total"),
    *("points", "drawn_episode", "waited_seconds", "in_bonus_file"),
)


def has_payable_id(person: Person) -> bool:
    return is_payable(person.participant or "")


def bonus_lines(payroll: Payroll, people: Iterable[Person]) -> str:
    bonuses = ((one.participant, payroll.owed(one).bonus) for one in people if has_payable_id(one))
    return "".join(f"{id},{bonus}\n" for id, bonus in bonuses if bonus)


def write_pay(journal: Journal, participants: dict[int, Person]) -> None:
    """The bonus file waits until no sum can change, since to send a second one would pay people twice."""
    study = journal.header.study
    if not (study.people and study.people.pay):
        return
    payroll = Payroll(study, progress := Progress.of(journal))
    people = [one for number, one in participants.items() if number not in journal.header.withdrawn]
    rows = []
    for person in people:
        owed, stage = payroll.owed(person), person.stage(progress, study.people)
        who = person.participant, person.name, stage, person.completion_code(stage, study.people)
        row: list[Any] = [person.number, *(cell and as_text(cell) for cell in who)]
        row += [int(payroll.is_settled(person)), payroll.rule.currency]
        row += [owed.show_up, owed.performance, owed.waiting, owed.bonus, owed.total]
        listed = progress.is_final and bool(owed.bonus) and has_payable_id(person)
        rows.append([*row, f"{owed.points:f}", owed.drawn, owed.seconds, int(listed)])
    write_table(journal, PAY, [COLUMNS, *rows])
    if progress.is_final:
        write_private(journal.path.parent / PRIVATE / BONUS, bonus_lines(payroll, people))
