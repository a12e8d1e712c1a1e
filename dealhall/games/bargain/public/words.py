"""The bargain game in words, for transcripts and for language models."""

from typing import Any

from dealhall.games.bargain.public.issues import Number
from dealhall.protocol.games import Facts, form_of
from dealhall.protocol.shapes import Terms


def number_in_words(number: Number) -> str:
    return f"{number:z,.4f}".rstrip("0").rstrip(".")


def terms_in_words(terms: Terms) -> str:
    return ", ".join(f"{issue}: {value}" for issue, value in terms.items())


def facts_in_short(facts: Facts) -> str:
    if "side" not in facts:
        return ""
    return f"{facts['side']}; no deal is worth {number_in_words(facts['no_deal'])}"


def form_for(issues: Facts) -> dict[str, Any]:
    return form_of(
        {
            name: {"type": "string", "enum": issue["options"]} if "options" in issue else {"type": "number"}
            for name, issue in issues.items()
        }
    )
