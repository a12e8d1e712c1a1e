"""Writes a workbook's number or date as its format shows it, and so as a CSV of the sheet would have it."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^]]*\]|general|am/pm|y+|m+|d+|h+|s+|[#0?][#0?,]*(?:\.[#0?]*,*)?|\.[#0?]+|.',
    re.I | re.S,
)
_LONGEST_FORMAT = 255  # Excel's own limit.
_BY_LOCALE = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}  # Each computer shows its own.
_WIDE = Context(prec=1000, rounding=ROUND_HALF_UP)


def shown(value: object, number_format: str) -> str:
    number_format = _BY_LOCALE.get(number_format, number_format)[:_LONGEST_FORMAT]
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, number_format)
    if isinstance(value, date | time | timedelta):
        return _moment(value, _sections(number_format)[0])
    return "" if value is None else str(value)


def _sections(number_format: str) -> list[list[str]]:
    """For positive numbers, negative ones and zero."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith("[$"):  # A currency, and after the dash its locale.
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _is_digits(token: str) -> bool:
    return token[0] in "#0?." and token != "."


def _number(value: float, number_format: str) -> str:
    sections = _sections(number_format)
    at = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    tokens, sign = sections[at], "-" * (value < 0 and at == 0)
    patterns = list(filter(_is_digits, tokens))
    if "/" in tokens and patterns and not patterns[-1].strip("?#"):
        fraction = Fraction(abs(value)).limit_denominator(10 ** len(patterns[-1]) - 1)
        whole, part = divmod(fraction, 1) if len(patterns) > 2 else (0, fraction)
        return sign + (" ".join(str(one) for one in (whole, part) if one) or "0")
    if exponent := re.fullmatch(r"0\.?(0*)E\+00", number_format):
        return f"{value:.{len(exponent[1])}E}"
    if len(patterns) > 1 or "@" in tokens or re.search(r"\[[<>=]", number_format):
        return f"{value:.15g}"  # Masks and conditions are not followed.
    size = Decimal(f"{abs(value):.15g}").scaleb(2 * tokens.count("%"))
    general = f"{size.normalize():f}"
    return sign + "".join(
        _digits(size, one) if _is_digits(one) else general if one.casefold() == "general" else _literal(one)
        for one in tokens
    )


def _digits(size: Decimal, pattern: str) -> str:
    before, _, after = (bare := pattern.rstrip(",")).partition(".")
    size = size.scaleb(-3 * (len(pattern) - len(bare)))  # Each comma at the end stands for thousands.
    whole, _, part = f"{size.quantize(Decimal(1).scaleb(-len(after)), context=_WIDE):f}".partition(".")
    whole = whole.lstrip("0").zfill(before.count("0"))
    part = part.rstrip("0").ljust(after.count("0"), "0")
    return (f"{int(whole):,}" if whole and "," in before else whole) + f".{part}" * bool(part)


def _moment(value: date | time | timedelta, tokens: list[str]) -> str:
    hours = 0
    if isinstance(value, timedelta):
        hours, moment = value // timedelta(hours=1), datetime.min + value % timedelta(days=1)
    elif isinstance(value, time):
        moment = datetime.combine(date.min, value)
    else:
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    codes = [token.casefold() for token in tokens]
    hour = (moment.hour % 12 or 12) if "am/pm" in codes else moment.hour
    numbers = {"d": moment.day, "m": moment.month, "h": hour, "s": moment.second}
    names = {"yy": "%y", "yyyy": "%Y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "am/pm": "%p"}
    parts = [at for at, code in enumerate(codes) if re.fullmatch(r"[ymdhs]+|\[h+\]", code)]
    letters = f" {''.join(codes[at].lstrip('[')[0] for at in parts)} "
    minutes = {at for n, at in enumerate(parts) if letters[n] == "h" or letters[n + 2] == "s"}
    text = ""
    for at, (token, code) in enumerate(zip(tokens, codes, strict=True)):
        if code in names:
            text += moment.strftime(names[code])
        elif code in ("[h]", "[hh]"):
            text += str(hours).zfill(len(code) - 2)
        elif code[0] in numbers:
            text += str(moment.minute if code[0] == "m" and at in minutes else numbers[code[0]]).zfill(
                len(code)
            )
        else:
            text += _literal(token)
    return text
