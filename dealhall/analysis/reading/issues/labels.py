"""Finds options that are written out just as in the case's file, as in "0600-0900: 25 kW"."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dealhall.analysis.reading.text import readable

_COLON = re.compile(r"[\"' ]{0,4}[:=][\"' ]{0,4}")
_ENDS = re.compile(r"[\"' ]{0,4}(?:[;!?\n}]|[.,](?!\d)|$)")


class Labelled(NamedTuple):
    label: int  # Where the issue's name starts.
    start: int
    end: int
    issue: str
    option: str


class Labels:
    def __init__(self, options: Mapping[str, Sequence[str]]) -> None:
        self._issues = {readable(issue): issue for issue in options}
        self._options = {issue: {readable(one): one for one in some} for issue, some in options.items()}
        self._lengths = _longest_first(self._issues)
        self._option_lengths = {issue: _longest_first(some) for issue, some in self._options.items()}

    def find(self, text: str) -> Iterator[Labelled]:
        for colon in _COLON.finditer(text):
            end, start = colon.span()
            labels = (end - n for n in self._lengths if n <= end and text[end - n : end] in self._issues)
            if (label := next(labels, None)) is None or (label and text[label - 1].isalnum()):
                continue
            issue = self._issues[text[label:end]]
            for stop in (start + n for n in self._option_lengths[issue] if start + n <= len(text)):
                if (option := self._options[issue].get(text[start:stop])) and _ENDS.match(text, stop):
                    yield Labelled(label, start, stop, issue, option)
                    break


def _longest_first(names: Mapping[str, str]) -> list[int]:
    return sorted(set(map(len, names)), reverse=True)
