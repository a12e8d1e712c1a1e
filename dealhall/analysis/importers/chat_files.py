"""Finds the conversations in a file, a folder or a ZIP archive, and gives each a source of its own."""

import re
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from dealhall.analysis.importers import slack
from dealhall.analysis.importers.columns import ONE, Wanted
from dealhall.analysis.importers.corpus import MOST_BYTES, Corpus, files_in, label, plain, storable
from dealhall.analysis.importers.json_messages import read_json
from dealhall.analysis.importers.json_records import is_json
from dealhall.analysis.importers.messages import NOBODY, Message, read_delimited, read_workbook
from dealhall.analysis.importers.speakers import keep_speech
from dealhall.base.errors import UserError
from dealhall.base.files import read_text
from dealhall.base.sheets import is_workbook

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", *_JSON_SUFFIXES)
_MOST_ARCHIVED = 100_000  # Files.

Conversations = dict[str, list[Message]]  # By source.


class ChatFiles(NamedTuple):
    wanted: Wanted = Wanted()
    sheet: str | None = None
    check: Callable[[Path, str], None] = lambda path, text: None  # Refuses a text in some other format.

    def read(self, path: Path, corpus: Corpus) -> Conversations:
        if path.is_dir():
            return self._folder(path, path.resolve().name, corpus)
        if path.suffix.casefold() == ".zip":
            with tempfile.TemporaryDirectory() as folder:
                return self._folder(_unpacked(path, Path(folder, "export")), path.stem, corpus)
        text = self._text(path)
        if text is not None and self._is_slack(text):
            workspace = slack.Workspace(path.resolve().parent.parent, corpus)
            return {label(path.stem): workspace.messages(slack.posts_of(text, corpus))}
        return self.conversations(path, text, label(path.stem), corpus, alone=True)

    def _text(self, path: Path) -> str | None:
        """None for a workbook."""
        if is_workbook(path):
            return None
        self.check(path, text := read_text(path, MOST_BYTES))
        return text

    def _is_slack(self, text: str) -> bool:
        return set(self.wanted) <= {None, ONE, "user", "text"} and slack.is_day(text)

    def conversations(
        self, path: Path, text: str | None, whole: str, corpus: Corpus, *, alone: bool
    ) -> Conversations:
        """Those of one file. `whole` is the source if the file is all one."""
        if text is None:
            messages = read_workbook(path, self.wanted, self.sheet, corpus, alone=alone)
        elif self.sheet and alone:
            raise UserError(f"--sheet is for an .xlsx workbook, and {path} is none.")
        elif is_json(text) or path.suffix.casefold() in _JSON_SUFFIXES:
            messages = read_json(path, text, self.wanted, corpus, alone=alone)
        else:
            messages = read_delimited(path, text, self.wanted, corpus, alone=alone)
        found = _grouped(messages, whole, corpus)
        if not self.wanted.conversation and len(found) > 2 and max(map(len, found.values())) == 1:
            raise UserError(
                f"Each message in {path} would be a conversation of its own. "
                "Name the column that tells conversations apart, with --conversation."
            )
        return keep_speech({source: _in_order(talk, corpus) for source, talk in found.items()}, corpus)

    def _folder(self, folder: Path, title: str, corpus: Corpus) -> Conversations:
        found: list[tuple[str, str, list[Message]]] = []  # Each conversation's file, source and messages.
        channels: dict[Path, slack.Posts] = defaultdict(list)
        strays: dict[Path, Corpus] = {}
        for path in files_in(folder):
            name, own = storable(path.relative_to(folder).as_posix()), Corpus()
            try:
                if path.suffix.casefold() not in _SUFFIXES or not path.is_file():
                    raise UserError(f"it is not a file that ends in {', '.join(_SUFFIXES)}")
                text = self._text(path)
                if text is not None and self._is_slack(text):
                    channels[path.parent] += slack.posts_of(text, own)
                elif talks := self.conversations(
                    path, text, stem := name.rpartition(".")[0], own, alone=False
                ):
                    found += [(name, _source(stem, one, talks), talk) for one, talk in talks.items()]
                else:
                    why = "".join(f". At {one.place}, {one.reason}" for one in own.skipped[:1])
                    raise UserError(f"it holds no messages{why}")
            except UserError as mistake:
                strays[path] = Corpus()
                strays[path].skip(name, str(mistake).replace(str(path), "it").rstrip("."))
            else:
                corpus.take_in(own, name)
        roots = {channel: channel.resolve().parent for channel in channels}
        workspaces = {root: slack.Workspace(root, corpus) for root in dict.fromkeys(roots.values())}
        for channel, posts in channels.items():
            name = label(title if channel == folder else channel.relative_to(folder).as_posix())
            found.append((name, name, workspaces[roots[channel]].messages(posts)))
        for path, stray in strays.items():
            if path.suffix != ".json" or path.parent.resolve() not in workspaces:  # An export's own lists.
                corpus.skipped += stray.skipped
        return _distinct(found, corpus)


def _source(stem: str, source: str, talks: Conversations) -> str:
    """A conversation with no id is known by its place, which must then name the file."""
    if any(message.unnamed for message in talks[source][:1]):
        return stem if len(talks) == 1 else f"{stem}, {source}"
    return source


def _distinct(found: list[tuple[str, str, list[Message]]], corpus: Corpus) -> Conversations:
    uses, conversations = Counter(source for _, source, _ in found), Conversations()
    for name, source, talk in found:
        corpus.counts["Conversations that share an id with another file's, and were kept apart"] += (
            uses[source] > 1
        )
        while uses[source] > 1 or source in conversations:
            source = f"{name}: {source}"
        conversations[source] = talk
    return conversations


def _unpacked(path: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(path) as archive:
            parts = archive.infolist()
            if len(parts) > _MOST_ARCHIVED or sum(part.file_size for part in parts) > MOST_BYTES:
                raise UserError(
                    f"{path} unpacks to over {MOST_BYTES:,} bytes or {_MOST_ARCHIVED:,} files. "
                    "Unpack it, and import the folder."
                )
            archive.extractall(folder)
    except UserError:
        raise
    except Exception as error:  # Each way of compressing has errors of its own.
        raise UserError(f"Cannot unpack {path}: {getattr(error, 'strerror', None) or error}.") from None
    return folder


def _grouped(messages: list[Message], whole: str, corpus: Corpus) -> Conversations:
    named = [message.conversation for message in messages if message.conversation]
    # With merged cells, a conversation is named on its first row alone.
    carried = len(set(named)) == len(named) and 0 < 2 * len(named) <= len(messages)
    if carried:
        corpus.remarks.append("Rows that name no conversation were taken to continue the one above.")
    conversations: Conversations = {}
    above = ""
    for message in messages:
        above = whole if message.conversation is None else message.conversation or (above if carried else "")
        if above:
            conversations.setdefault(above, []).append(message)
        else:
            words = "" if plain(message.role or message.speaker) in NOBODY else message.text
            corpus.skip(message.place, "it names no conversation", f"{message.speaker} | {words}")
    return conversations


def _in_order(messages: list[Message], corpus: Corpus) -> list[Message]:
    turns = {int(m.turn): m for m in messages if re.fullmatch("[0-9]{1,18}", m.turn)}
    ordered = [turns[turn] for turn in sorted(turns)] if len(turns) == len(messages) else messages
    corpus.counts["Conversations put in the order of their turn numbers"] += ordered != messages
    return ordered
