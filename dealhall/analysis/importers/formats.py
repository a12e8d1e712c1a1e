"""Chooses a format's reader, and checks that the options and the file suit it."""

from pathlib import Path

from dealhall.analysis.importers import casino, deal_or_no_deal
from dealhall.analysis.importers.corpus import Corpus, plain
from dealhall.analysis.transcript import harmless
from dealhall.mistake import Mistake, suggest

FORMATS = ("deal-or-no-deal", "casino")


def format_named(word: str) -> str:
    for form in FORMATS:
        if plain(form) == plain(word):
            return form
    raise Mistake(f"There is no format {word!r}. {suggest(word, FORMATS)}")


def read_corpus(form: str, path: Path) -> Corpus:
    corpus = casino.read(path) if form == "casino" else deal_or_no_deal.read(path)
    if not corpus.dialogues:
        why = "".join(f" At {one.place}, {one.reason}." for one in corpus.skipped[:1])
        raise Mistake(f"{path} holds no dialogue in the {form} format.{harmless(why)}")
    return corpus
