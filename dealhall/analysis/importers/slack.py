"""Reads a Slack export, which has a folder for each channel and a JSON file for each day."""

import re
from collections import Counter
from pathlib import Path
from typing import Any
from xml.sax.saxutils import unescape

from dealhall.analysis.importers.corpus import MOST_BYTES, Corpus, label, plain, spoken
from dealhall.analysis.importers.json_records import is_json, json_records
from dealhall.analysis.importers.messages import NOT_SPEECH, Message
from dealhall.base.documents import as_number
from dealhall.base.files import read_text

_USERS, _CHANNELS = ("users.json", "org_users.json"), ("channels.json", "groups.json")
_SIGNS = (re.compile(r'"type"\s*:\s*"message"'), re.compile(r'"ts"\s*:\s*"[0-9]+\.[0-9]+"'))
_SPEECH = ("", "bot_message", "me_message", "thread_broadcast", "reply_broadcast", "file_share")  # Subtypes.
_KEPT = ("ts", "text", "user", "user_profile", "bot_profile", "bot_id", "username")
_SLACKBOT = "USLACKBOT"
_MARKUP = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")  # A < that somebody typed is written &lt;.

Posts = list[tuple[str, dict[str, Any]]]  # Each with its place.


def is_day(text: str) -> bool:
    return is_json(text) and text.lstrip().startswith("[") and all(sign.search(text) for sign in _SIGNS)


def posts_of(text: str, corpus: Corpus) -> Posts:
    posts = []
    for place, post in json_records(text, corpus):
        if not isinstance(post, dict) or as_number(post.get("ts")) is None:
            corpus.skip(place, "it is not a Slack message with a ts", post)
        elif label(post.get("subtype")) not in _SPEECH or post.get("user") == _SLACKBOT:
            corpus.counts["Slack's own notices, such as of joining a channel, left out"] += 1
        elif not label(post.get("text")):
            corpus.counts[NOT_SPEECH] += 1
        elif not _author(post):
            corpus.skip(place, "it has no user", post["text"])
        else:
            posts.append((place, {key: post[key] for key in _KEPT if key in post}))
    return posts


class Workspace:
    """The names that the files at the root of an export give to ids. Any of them may be missing."""

    def __init__(self, root: Path, corpus: Corpus) -> None:
        self._corpus = corpus
        self._users = self._listed(root, _USERS)
        self._channels = self._listed(root, _CHANNELS)

    def _listed(self, root: Path, files: tuple[str, ...]) -> dict[str, str]:
        names = {}
        for name in files:
            if (root / name).is_file():
                for _, one in json_records(read_text(root / name, MOST_BYTES), own := Corpus()):
                    if isinstance(one, dict) and _name(one):
                        names[label(one.get("id"))] = _name(one)
                self._corpus.take_in(own, name)
        return names

    def messages(self, posts: Posts) -> list[Message]:
        """Of one channel, in the order of time. A reply in a thread stands where it was sent."""
        names = {_author(post): "" for _, post in posts}
        for _, post in posts:
            author, own = _author(post), _name(post.get("user_profile") or post.get("bot_profile"))
            names[author] = self._users.get(author) or own or label(post.get("username")) or names[author]
        namesakes = Counter(map(plain, names.values()))
        for author, name in names.items():
            self._corpus.counts["Slack users with no name in users.json or their messages"] += not name
            names[author] = f"{name} ({author})" if name and namesakes[plain(name)] > 1 else name or author
        # Exports that were joined can have the same day twice.
        once = {
            (float(as_number(post["ts"]) or 0), _author(post), str(post["text"])): place
            for place, post in posts
        }
        return [
            Message(place, None, names[author], self._plain_text(text, names), role="member")
            for (_, author, text), place in sorted(once.items(), key=lambda post: post[0][0])
        ]

    def _plain_text(self, text: str, names: dict[str, str]) -> str:
        def shown(found: re.Match[str]) -> str:
            sign, target, words = found.groups()
            if sign == "@":
                return f"@{names.get(target) or self._users.get(target) or words or target}"
            if sign == "#":
                return f"#{words or self._channels.get(target) or target}"
            return words or "@" * bool(sign) + target

        return spoken(unescape(_MARKUP.sub(shown, text)))


def _author(post: dict[str, Any]) -> str:
    """One bot can post under several names."""
    return label(post.get("user") or post.get("username") or post.get("bot_id"))


def _name(entry: object) -> str:
    if not isinstance(entry, dict):
        return ""
    fields = [entry["profile"], entry] if isinstance(entry.get("profile"), dict) else [entry]
    names = (label(one.get(key)) for key in ("display_name", "real_name", "name") for one in fields)
    return next(filter(None, names), "")
