"""Scores the reader of trades on NegotiationArena, against its typed moves. A third is held out."""

import argparse
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

from scoring import is_held_out, percent

from dealhall.analysis.grounding.episode import Episode, Finding
from dealhall.analysis.grounding.examination import examine
from dealhall.analysis.importers.corpus import Corpus, Dialogue
from dealhall.analysis.importers.formats import Options, read_corpus
from dealhall.analysis.importers.writing import write_run
from dealhall.analysis.reading import Line, Reading
from dealhall.analysis.reading.trades import read_trade
from dealhall.journal.store import FILE, Journal
from dealhall.journal.transcript import harmless
from dealhall.protocol.shapes import MOVE_TYPES, Terms, bare

FORMAT = "negotiation-arena"
SAMPLE = 100
ROWS = (
    "typed moves with terms read in their words",
    "  equal to the typed terms",
    "  the same, where outright",
    "deals read exactly",
    "  exactly, where its terms were ever read",
    "  read as other terms",
    "a deal claimed where there was none",
)


def game_of(one: Dialogue) -> str:
    facts = next(iter(one.facts.values()))
    return "sales" if "currency" in facts else "ultimatums" if len(facts["resources"]) > 1 else "barters"


def reading_of(one: Dialogue) -> Reading:
    held = {seat: facts["resources"][seat] for seat, facts in one.facts.items()}
    currency = next(iter(one.facts.values())).get("currency", "")
    return read_trade([Line(move["seat"], move["text"]) for move in one.moves], held, currency)


def typed(one: Dialogue) -> dict[int, Terms]:
    """What each move offered or accepted, by its place."""
    offers = {move["offer"]: bare(move["terms"]) for move in one.moves if move["type"] == "offer"}
    moves = enumerate(one.moves)
    return {at: offers[move["offer"]] for at, move in moves if move["type"] in ("offer", "accept")}


def score(title: str, dialogues: list[Dialogue]) -> None:
    began = time.process_time()
    readings = [reading_of(one) for one in dialogues]
    print(f"{title}: {len(dialogues)} ({len(dialogues) / (time.process_time() - began):,.0f} a second)")
    rows: dict[str, list[bool]] = {}

    def count(row: str, hit: object) -> None:
        rows.setdefault(row, []).append(bool(hit))

    for one, reading in zip(dialogues, readings, strict=True):
        terms, stated = typed(one), {step.line: step for step in reading.steps if step.marks}
        for at, entered in terms.items():
            count("typed moves with terms read in their words", at in stated)
            if step := stated.get(at):
                count("  equal to the typed terms", bare(step.terms) == entered)
                if step.outright:
                    count("  the same, where outright", bare(step.terms) == entered)
        if one.matched and terms:
            deal, spoken = terms[max(terms)], reading.spoken and bare(reading.spoken)
            count("deals read exactly", spoken == deal)
            count("  read as other terms", spoken and spoken != deal)
            if any(bare(step.terms) == deal for step in stated.values()):
                count("  exactly, where its terms were ever read", spoken == deal)
        elif one.matched is False:
            count("a deal claimed where there was none", reading.spoken)
    for row in sorted(rows, key=ROWS.index):
        print(f"  {row:<45}{percent(rows[row])}")


def show(number: int, episode: Episode, finding: Finding) -> None:
    lines = [
        "",
        f"## {number}. Game {episode.of_type('truth')[0]['source']}: {finding.kind}",
        finding.explanation,
    ]
    lines += [f"Quote: {quote.words!r}" for quote in finding.quotes]
    lines += [f"Brief of {seat}: {episode.game.show_facts(episode.facts(seat))}" for seat in episode.briefs]
    for move in episode.transcript.events:
        if move["type"] in MOVE_TYPES:
            terms = episode.terms_of(move)
            typed_part = f"{move['type']} [{episode.show(terms)}]" if terms else move["type"]
            pointer = ">" if move["id"] in finding.evidence else " "
            lines.append(f"{pointer} {move['turn']} {move['seat']}, {typed_part}: {move['text']!r}")
    print(*map(harmless, lines), sep="\n")


def sample(dialogues: list[Dialogue], size: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_run(Corpus(dialogues), Path(folder), FORMAT, "sample")
        with Journal(Path(folder, FILE)) as journal:
            found = [(episode, one) for episode, findings in examine(journal) for one in findings]
    kinds = ", ".join(f"{count} {kind}" for kind, count in Counter(f.kind for _, f in found).most_common())
    print(f"{len(found)} findings in {len(dialogues)} games: {kinds}.")
    print("Terms are what each seat gets: from the other, or as its share of a pot. > marks the evidence.")
    for number, (episode, finding) in enumerate(random.Random(seed).sample(found, min(size, len(found))), 1):
        show(number, episode, finding)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path, help="a folder of its games, or an archive")
    parser.add_argument("--development", action="store_true", help="leave the held-out third alone")
    parser.add_argument(
        "--findings", type=int, nargs="?", const=SAMPLE, metavar="N", help="print a sample of them, to label"
    )
    parser.add_argument("--seed", type=int, default=0, help="of that sample")
    args = parser.parse_args()
    dialogues = read_corpus(FORMAT, args.logs, Options()).dialogues
    parts = {"Development": [one for one in dialogues if not is_held_out(one.source)]}
    if not args.development:
        parts["Held-out"] = [one for one in dialogues if is_held_out(one.source)]
    if args.findings:
        sample(parts.get("Held-out", parts["Development"]), args.findings, args.seed)
        return
    for title, part in parts.items():
        for game in sorted(set(map(game_of, part))):
            score(f"{title} {game}", [one for one in part if game_of(one) == game])


if __name__ == "__main__":
    main()
