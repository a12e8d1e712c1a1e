"""What it costs a person to quit, and what is left for them to do when their visit is over."""

from dealhall.hosted.live_event import LiveEvent
from dealhall.hosted.participants import FINAL, Person
from dealhall.hosted.pay_words import EPISODE, money
from dealhall.journal.pay import Pay

RETURN_SUBMISSION = "Please return your submission on Prolific."


def may_join_again(event: LiveEvent, person: Person) -> bool:
    """As a new person, who must get no second payment and no fresh tries at the check."""
    people = event.people
    return (
        event.stage(person) in FINAL
        and not (person.participant or person.exit == "removed" or people.is_paid)
        and person.is_cleared(people)
    )


def last_words(event: LiveEvent, person: Person) -> list[str]:
    """For somebody from Prolific who has no code to take back there."""
    stage, payroll = event.stage(person), event.payroll
    if not person.from_prolific or stage not in FINAL or person.completion_code(stage, event.people):
        return []
    owed = bool(payroll and payroll.owed(person).total)
    return [RETURN_SUBMISSION, *["You are still owed the pay shown here."] * owed]


def cost_of_quitting(event: LiveEvent, person: Person) -> list[str]:
    lines = ["You get no completion code."]
    if pay := event.people.pay:
        lines += _pay_on_quitting(pay, person, seated=person.number in event.progress.market_of)
    if person.from_prolific:
        lines.append("You will have to return your submission on Prolific.")
    if event.stage(person) == "survey":
        lines.append("To finish instead, you need only send your answers.")
    return lines


def _pay_on_quitting(pay: Pay, person: Person, *, seated: bool) -> list[str]:
    sums = (pay.show_up, "for taking part"), (pay.floor, "minimum for results")
    lost = [f"the {money(amount, pay.currency)} {what}" for amount, what in sums if amount]
    lines = [f"You lose {' and '.join(lost)}."] * bool(lost)
    if pay.rate and seated:
        lines.append(
            f"The lot may fall on any {EPISODE}, and one that you did not finish is worth 0."
            if pay.episodes == "one"
            else f"You are paid for your results in each {EPISODE} that is already over."
        )
    if person.waited:
        lines.append("You keep your pay for waiting.")
    return lines
