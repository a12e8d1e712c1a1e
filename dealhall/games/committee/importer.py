"""Reads the logs of LLM-Deliberation (Abdelnabi et al.), in both of their layouts."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.analysis.importers.corpus import Corpus, Dialogue, by_plain_key, label, plain, spoken, storable
from dealhall.analysis.importers.formats import Importer, Options
from dealhall.analysis.importers.json_records import with_keys
from dealhall.base.documents import find, read_document
from dealhall.base.errors import UserError, suggest
from dealhall.games.committee.rules.settings import Party, Scenario
from dealhall.games.committee.scenarios.deliberation import CONFIG, read_folder
from dealhall.protocol.games import Facts

_OPTION = re.compile(r"\b([A-Z])([0-9]+(?:[./][0-9]+)?)\b", re.IGNORECASE)


class _Answer(NamedTuple):
    party: str
    text: str
    note: str = ""


def _read(path: Path, options: Options) -> Corpus:
    corpus, scenario = Corpus(), _read_game(options.game) if options.game else None
    logs, unread = _logs(path), 0
    distinct = len({log.name for log in logs}) == len(logs)
    for log in logs:
        name = storable(log.name if distinct else log.relative_to(path).as_posix())
        try:
            record = by_plain_key(read_document(log))
        except UserError as mistake:
            if not path.is_dir():
                raise
            corpus.skip(name, str(mistake).replace(str(log), "it").rstrip("."))
            continue
        if not (answers := _answers(name, record, corpus)):
            corpus.skip(name, "it has no readable rounds")
            continue
        dialogue = _dialogue(name, answers, scenario)
        unread += sum(move["type"] == "say" and "<DEAL>" in move["text"].upper() for move in dialogue.moves)
        corpus.dialogues.append(dialogue)
    if unread:
        corpus.remarks.append(
            f"Answers kept as talk, since their <DEAL> is not one option an issue: {unread}."
        )
    if not scenario:
        corpus.remarks.append("Scores and thresholds are not known. Name the game's folder with --game.")
    return corpus


def _read_game(folder: Path) -> Scenario:
    if folder.name.casefold() == CONFIG:
        folder = folder.parent
    if not find(folder, CONFIG).is_file():
        raise UserError(
            f"--game must name a game's folder, with {CONFIG} and scores_files. {folder} is none."
        )
    return read_folder(folder, playing=False)


def _logs(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(
        log
        for log in path.rglob("*.[jJ][sS][oO][nN]")
        if not any(part.startswith(".") for part in log.relative_to(path).parts)
    )


def _tagged(tag: str, text: str) -> list[str]:
    """What each such element holds. Models sometimes leave one unclosed."""
    pattern = rf"<{tag}>(.*?)(?=</{tag}>|<(?:SCRATCHPAD|ANSWER|PLAN|{tag})>|\Z)"
    return [found.strip() for found in re.findall(pattern, text, re.DOTALL | re.IGNORECASE)]


def _answers(name: str, record: dict[str, Any], corpus: Corpus) -> list[_Answer]:
    rounds, answers = record.get("rounds"), []
    if not isinstance(rounds, list):
        return []
    for number, found in enumerate(rounds):
        fields = by_plain_key(found)
        pair = found if isinstance(found, list) else [fields.get("agent"), fields.get("publicanswer")]
        if len(pair) != 2 or not label(pair[0]) or not isinstance(pair[1], str):
            corpus.skip(f"{name}, round {number}", "it has no party and public answer", found)
            continue
        whole = str(fields.get("fullanswer") or "")
        parts = (f"{tag}: {text}" for tag in ("Scratchpad", "Plan") for text in _tagged(tag, whole) if text)
        answers.append(_Answer(label(pair[0]), pair[1], "\n\n".join(parts)))
    if answers and any(isinstance(found, list) for found in rounds):
        answers += _final_proposals(name, record, answers[0].party, corpus)
        _attach_plans(name, record, answers, corpus)
    return answers


def _final_proposals(name: str, record: dict[str, Any], opener: str, corpus: Corpus) -> Iterator[_Answer]:
    """The older layout keeps the opener's last word apart from the rounds."""
    for key, session in by_plain_key(record.get("votingsessions")).items():
        fields, place = by_plain_key(session), f"{name}, voting session {key}"
        if isinstance(text := fields.get("dealsuggestion"), str):
            yield _Answer(opener, text)
        else:
            corpus.skip(place, "it has no deal_suggestion", session)
        if fields.get("votes"):
            corpus.skip(place, "its votes are in no known form", fields["votes"])


def _attach_plans(name: str, record: dict[str, Any], answers: list[_Answer], corpus: Corpus) -> None:
    """The older layout lists each party's plans in order. The opening deal is dictated, and has none."""
    for party, plans in by_plain_key(record.get("plan")).items():
        turns = [at for at, answer in enumerate(answers) if at and plain(answer.party) == party]
        if not isinstance(plans, list) or (plans and len(plans) != len(turns)):
            corpus.skip(f"{name}, plans of {party}", "they are not one for each of its answers", plans)
            continue
        for at, plan in zip(turns, plans, strict=False):
            if isinstance(plan, str) and plan.strip():
                answers[at] = answers[at]._replace(note=f"Plan: {plan.strip()}")


def _key(party: str) -> str:
    """The older layout has "The local Labour Union" for "Local Labour Union"."""
    return plain(re.sub(r"(?i)^the\s+", "", party)) or party


def _facts(party: Party, scenario: Scenario) -> Facts:
    return {
        "scores": party.scores,
        "threshold": party.threshold,
        "veto": [one.name for one in scenario.parties if one.id in scenario.veto],
    }


def _dialogue(name: str, answers: list[_Answer], scenario: Scenario | None) -> Dialogue:
    dialogue, seats = Dialogue(name, {}), {}
    if scenario:
        dialogue.facts = {party.name: _facts(party, scenario) for party in scenario.parties}
        seats = {_key(party.id): party.name for party in scenario.parties}
        seats |= {_key(party.name): party.name for party in scenario.parties}
    for party, text, note in answers:
        if scenario and _key(party) not in seats:
            raise UserError(
                f"{name} has the party {party!r:.80}, and the game {scenario.id} has not. "
                f"{suggest(party, dialogue.facts)} Is --game the game that was played?"
            )
        seat = seats.setdefault(_key(party), party)
        dialogue.facts.setdefault(seat, {})
        fields = {"text": spoken(text)} | ({"note": storable(note)} if note else {})
        if terms := _deal(text):
            dialogue.offer(seat, terms=terms, **fields)
        else:
            dialogue.add(seat, "say", **fields)
    if not scenario and (issues := _issues(answers)):
        dialogue.facts = {seat: {"issues": issues} for seat in dialogue.facts}
    return dialogue


def _issues(answers: list[_Answer]) -> Facts:
    """Without the game's folder, the options are known only from the deals that name them."""
    issues: Facts = {}
    for issue, option in sorted({pair for answer in answers for pair in (_deal(answer.text) or {}).items()}):
        issues.setdefault(issue, {"options": []})["options"].append(option)
    return issues


def _deal(text: str) -> dict[str, str] | None:
    """The last deal in an answer, unless it wavers on an issue, as "B2/B3" and "E2.5" do."""
    terms: dict[str, str] = {}
    for letter, number in _OPTION.findall("".join(_tagged("DEAL", text)[-1:])):
        option = f"{letter.upper()}{number}"
        if not number.isdigit() or terms.setdefault(option[0], option) != option:
            return None
    return dict(sorted(terms.items())) or None


def _recognises(text: str) -> bool:
    return any(with_keys("rounds", key)(text) for key in ("public_answer", "voting_sessions"))


IMPORTER = Importer(_read, options=("game",), recognises=_recognises)
