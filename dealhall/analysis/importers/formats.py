"""Chooses a format's reader, and checks that the options and the file suit it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dealhall.analysis.importers import casino, chat, craigslist, deal_or_no_deal, negotiation_arena
from dealhall.analysis.importers.cases import CaseFacts, brief
from dealhall.analysis.importers.chat_files import ChatFiles
from dealhall.analysis.importers.columns import Wanted
from dealhall.analysis.importers.corpus import MOST_BYTES, Corpus, files_in, plain
from dealhall.analysis.importers.json_records import with_keys
from dealhall.base.errors import UserError, suggest
from dealhall.base.files import read_text
from dealhall.journal.transcript import harmless
from dealhall.protocol.registry import manifests

MOST_SPEAKERS = 256  # In one dialogue. Each one's brief lists them all.
_CHAT = "chat"
_SAMPLED = 20  # Files of a folder that could not be read, to tell its format by.


class Options(NamedTuple):
    """The flags of `dealhall import`."""

    game: Path | None = None  # The folder that defines what was played.
    items: str | None = None
    conversation: str | None = None
    speaker: str | None = None
    text: str | None = None
    sheet: str | None = None
    case: CaseFacts | None = None


class Importer(NamedTuple):
    """Reads one format of transcripts. A game's manifest names its own in `importers`."""

    read: Callable[[Path, Options], Corpus]
    options: tuple[str, ...] = ()  # Those that it takes. Any other is refused.
    # Whether a file's text is surely in this format. Given to another, the file is then told which it is.
    recognises: Callable[[str], bool] = lambda text: False


def _read_chat(path: Path, options: Options) -> Corpus:
    wanted = Wanted(options.conversation, options.speaker, options.text)
    others = {form: _importer(form) for form in formats() if form != _CHAT}
    files = ChatFiles(wanted, options.sheet, partial(_refuse_any_of, others))
    return chat.read(path, chat.read_items(options.items or ""), files)


_OF_NO_GAME = {
    _CHAT: Importer(
        _read_chat, ("items", "conversation", "speaker", "text", "sheet", "case"), chat.recognises
    ),
    "deal-or-no-deal": Importer(
        lambda path, _: deal_or_no_deal.read(path), recognises=deal_or_no_deal.recognises
    ),
    "casino": Importer(
        lambda path, _: casino.read(path), recognises=with_keys("chat_logs", "participant_info")
    ),
    "craigslist": Importer(lambda path, _: craigslist.read(path), recognises=with_keys("kbs", "events")),
    "negotiation-arena": Importer(
        lambda path, _: negotiation_arena.read(path), recognises=with_keys("game_state", "players")
    ),
}


def formats() -> list[str]:
    return [*_OF_NO_GAME, *(form for game in manifests().values() for form in game.importers)]


def _importer(form: str) -> Importer:
    games = (game for game in manifests().values() if form in game.importers)
    return _OF_NO_GAME.get(form) or next(game.load(game.importers[form]) for game in games)


def format_named(word: str) -> str:
    for form in formats():
        if plain(form) == plain(word):
            return form
    raise UserError(f"There is no format {word!r}. {suggest(word, formats())}")


def read_corpus(form: str, path: Path, options: Options) -> Corpus:
    importer = _importer(form)
    for name, value in options._asdict().items():
        if value is not None and name not in importer.options:
            owners = [other for other in formats() if name in _importer(other).options]
            raise UserError(f"--{name} is for the {' or '.join(owners)} format, not {form}.")
    if options.case and options.items is not None:
        raise UserError("Give --case or --items, not both: talk is about a case's issues, or about items.")
    try:
        corpus = _checked(importer.read(path, options), form, path)
    except UserError:
        _tell_format(form, path)
        raise
    if options.case:
        brief(corpus, options.case)
    elif form == _CHAT and not options.items:
        corpus.remarks.append(
            'The talk is read for a price. For other terms, give --items "book=3,hat=2" or --case FILE.'
        )
    return corpus


def _checked(corpus: Corpus, form: str, path: Path) -> Corpus:
    corpus.remarks += [f"{what}: {count:,}." for what, count in corpus.counts.items() if count]
    for one in corpus.dialogues:
        if len(one.facts) > MOST_SPEAKERS:
            reason = f"it has {len(one.facts):,} speakers, and a dialogue may have {MOST_SPEAKERS}"
            corpus.skip(f"dialogue {one.source!r:.80}", reason, ", ".join(one.facts))
    corpus.dialogues = [one for one in corpus.dialogues if len(one.facts) <= MOST_SPEAKERS]
    if not corpus.dialogues:
        why = "".join(f" At {one.place}, {one.reason}." for one in corpus.skipped[:1])
        raise UserError(f"{path} holds no dialogue in the {form} format.{harmless(why)}")
    return corpus


def _wrong_format(path: Path, form: str) -> UserError:
    return UserError(f"{path} is in the {form} format. Import it with: dealhall import {form} PATH")


def _refuse_any_of(importers: dict[str, Importer], path: Path, text: str) -> None:
    """Chat would find speakers and words in almost anything, private reasoning included."""
    for form, importer in importers.items():
        if importer.recognises(text):
            raise _wrong_format(path, form)


def _tell_format(tried: str, path: Path) -> None:
    """Raise if what could not be read is in another format. Chat takes the most, so it is asked last."""
    importers = {form: _importer(form) for form in sorted(formats(), key=_CHAT.__eq__)}
    for file in files_in(path)[:_SAMPLED] if path.is_dir() else [path]:
        try:
            text = read_text(file, MOST_BYTES) if file.is_file() else ""  # A pipe can be read only once.
        except UserError:
            form = _CHAT if file.suffix.casefold() == ".xlsx" else None
        else:
            form = next((form for form, importer in importers.items() if importer.recognises(text)), None)
        if form == tried:
            return
        if form:
            raise _wrong_format(file, form) from None
