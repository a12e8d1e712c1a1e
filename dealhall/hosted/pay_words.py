"""The rule of pay, and a person's sum, as they are told them."""

from decimal import Decimal

from dealhall.base.words import counted
from dealhall.hosted.participants import Person
from dealhall.hosted.participation import PAID
from dealhall.hosted.pay import Owed, Payroll
from dealhall.journal.pay import exact

EPISODE = "{episode}"  # A page puts in the game's own word.
_SIGNS = {"GBP": "£", "USD": "$", "EUR": "€"}


def money(amount: Decimal | float, currency: str) -> str:
    """To the cent, or finer for a rate."""
    amount = amount if isinstance(amount, Decimal) else exact(amount)
    whole, _, decimals = f"{abs(amount):,f}".partition(".")
    return f"{'−' * (amount < 0)}{_SIGNS.get(currency, f'{currency} ')}{whole}.{decimals.rstrip('0'):0<2}"


def rule_in_words(payroll: Payroll) -> list[str]:
    rule, lines = payroll.rule, []

    def said(amount: float) -> str:
        return money(amount, rule.currency)

    rates = rule.rate if isinstance(rule.rate, dict) else {"": rule.rate}
    if rule.show_up:
        lines.append(f"You get {said(rule.show_up)} for taking part.")
    if any(rates.values()):
        lines += [_rate_in_words(payroll, side, exact(rate)) for side, rate in rates.items()]
        lines.append(
            f"One {EPISODE} is drawn by lot at the end, and only that one is paid. "
            "If you made no move in it, it is worth 0."
            if rule.episodes == "one"
            else f"Every {EPISODE} in which you make a move counts, and losses come off your gains."
        )
    if any(rates.values()) or rule.floor:
        most = "" if rule.cap is None else f", or more than {said(rule.cap)}"
        lines.append(f"Your pay for results is never less than {said(rule.floor)}{most}.")
    if rule.waiting_per_minute:
        lines.append(
            f"Once you are ready, you get {said(rule.waiting_per_minute)} a minute while you wait for a seat "
            f"with this page open, for up to {counted(rule.most_waiting_minutes, 'minute')}."
        )
    lost = ["the pay for taking part"] * bool(rule.show_up) + ["that minimum for results"] * bool(rule.floor)
    if lost:
        lines.append(f"If you quit or never make a move, you lose {' and '.join(lost)}.")
    return lines


def _rate_in_words(payroll: Payroll, side: str, rate: Decimal) -> str:
    """A rate below a cent is given for as many points as make whole cents."""
    many = next((10**power for power in range(7) if not rate * 10**power * 100 % 1), 1)
    sum_for = f"{money(rate * many, payroll.rule.currency)} for every {_in_unit(payroll, Decimal(many))}"
    return f"{f'As {side}, you' if side else 'You'} get {sum_for} that you earn in the game."


def _in_unit(payroll: Payroll, points: Decimal) -> str:
    unit = payroll.labels.unit or "points"
    number = f"{points:z,.4f}".rstrip("0").rstrip(".").replace("-", "−")
    if unit == "dollars":
        return f"{money(points, 'USD')} of play money"
    return f"{number} {'point' if unit == 'points' and points == 1 else unit}"


def sum_in_words(payroll: Payroll, person: Person) -> list[dict[str, str]]:
    """Each line has `what`, `amount` and `why`, and the last is the total."""
    rule, owed, lines = payroll.rule, payroll.owed(person), []
    if rule.show_up:
        lines.append(("Taking part", owed.show_up, "You quit." if person.exit == "quit" else ""))
    if (rule.rate or rule.floor) and person.number in payroll.progress.market_of:
        lines.append(("Results", owed.performance, _why_performance(payroll, person, owed)))
    if rule.waiting_per_minute:
        minutes, seconds = divmod(owed.seconds, 60)
        waited = [counted(minutes, "minute")] * bool(minutes) + [counted(seconds, "second")] * bool(seconds)
        lines.append(("Waiting", owed.waiting, f"For {' and '.join(waited)}." if waited else ""))
    lines.append(("Total", owed.total, ""))
    return [{"what": what, "amount": money(amount, rule.currency), "why": why} for what, amount, why in lines]


def _why_performance(payroll: Payroll, person: Person, owed: Owed) -> str:
    currency, words = payroll.rule.currency, []
    own = {part.episode for part in person.episodes(payroll.progress) if part.credit in PAID}
    if owed.drawn:
        place = payroll.progress.market_of[person.number].episodes.index(owed.drawn) + 1
        words.append(f"The lot fell on {EPISODE} {place}.")
    if owed.drawn and owed.drawn not in own:
        words.append("You had quit before it ended." if person.exit == "quit" else "You made no move in it.")
    else:
        words.append(f"You earned {_in_unit(payroll, owed.points)}, worth {money(owed.at_rate, currency)}.")
    if owed.performance != owed.at_rate:
        limit = "most" if owed.performance < owed.at_rate else "least"
        words.append(f"The {limit} that is paid is {money(owed.performance, currency)}.")
    return " ".join(words)
