"""The comprehension check, which a person must pass before they can get ready."""

from collections.abc import Sequence
from typing import Any

from dealhall.base.errors import UserError
from dealhall.hosted.live_event import Conflict, LiveEvent
from dealhall.hosted.participants import Person


def submit(event: LiveEvent, person: Person, answers: Sequence[Any]) -> None:
    """Answers that were marked before cost no second try, and nor do any that cannot be marked."""
    questions = event.people.check
    if not questions:
        raise Conflict("This study has no comprehension check.")
    if person.passed_check or event.stage(person) != "rules":
        return
    if len(answers) != len(questions):
        raise UserError(
            f"The check takes one answer for each question: {len(questions)}, not {len(answers)}."
        )
    read = [question.read(answer) for question, answer in zip(questions, answers, strict=True)]
    if read in person.check_answers:
        return
    passed, tries = read == [question.answer for question in questions], [*person.check_answers, read]
    exit = "screened_out" if not passed and len(tries) >= event.people.check_tries else None
    event.participants.update(person, check_answers=tries, passed_check=passed, exit=exit)


def require_pass(event: LiveEvent, person: Person) -> None:
    if event.stage(person) == "rules" and not person.is_cleared(event.people):
        raise Conflict("Answer the questions about the rules first.")
