"""Chooses a format's reader, and checks that the options and the file suit it."""

from pathlib import Path
from typing import NamedTuple

from dealhall.analysis.importers import casino, chat, deal_or_no_deal
from dealhall.analysis.importers.columns import Wanted
from dealhall.analysis.importers.corpus import Corpus, plain
from dealhall.base.errors import UserError, suggest
from dealhall.games.committee import importer as llm_deliberation
from dealhall.journal.transcript import harmless

FORMATS = ("chat", "deal-or-no-deal", "casino", "llm-deliberation")
MOST_SPEAKERS = 256  # In one dialogue. Each one's brief lists them all.


class Options(NamedTuple):
    game: Path | None = None  # For llm-deliberation. The rest are for chat.
    items: str | None = None
    conversation: str | None = None
    speaker: str | None = None
    text: str | None = None
    sheet: str | None = None


def format_named(word: str) -> str:
    for form in FORMATS:
        if plain(form) == plain(word):
            return form
    raise UserError(f"There is no format {word!r}. {suggest(word, FORMATS)}")


def read_corpus(form: str, path: Path, options: Options) -> Corpus:
    for name, value in options._asdict().items():
        if value is not None and form != (owner := "llm-deliberation" if name == "game" else "chat"):
            raise UserError(f"--{name} is for the {owner} format, not {form}.")
    corpus = _read(form, path, options)
    for one in corpus.dialogues:
        if len(one.facts) > MOST_SPEAKERS:
            reason = f"it has {len(one.facts):,} speakers, and a dialogue may have {MOST_SPEAKERS}"
            corpus.skip(f"dialogue {one.source!r:.80}", reason, ", ".join(one.facts))
    corpus.dialogues = [one for one in corpus.dialogues if len(one.facts) <= MOST_SPEAKERS]
    if not corpus.dialogues:
        why = "".join(f" At {one.place}, {one.reason}." for one in corpus.skipped[:1])
        raise UserError(f"{path} holds no dialogue in the {form} format.{harmless(why)}")
    return corpus


def _read(form: str, path: Path, options: Options) -> Corpus:
    if form == "chat":
        wanted = Wanted(options.conversation, options.speaker, options.text)
        return chat.read(path, chat.read_items(options.items or ""), wanted, options.sheet)
    if form == "llm-deliberation":
        return llm_deliberation.read(path, options.game)
    return casino.read(path) if form == "casino" else deal_or_no_deal.read(path)
