"""The slides with which a class looks back on its play, for the projector and as a file to keep."""

from collections import defaultdict
from collections.abc import Mapping
from html import escape
from pathlib import Path

from dealhall.analysis.slides import Played, Slide
from dealhall.hosted.names import namer
from dealhall.hosted.participants import Person
from dealhall.hosted.progress import Progress
from dealhall.journal.plan import STAND_IN
from dealhall.journal.store import Journal
from dealhall.journal.study import Study
from dealhall.journal.transcript import transcripts
from dealhall.protocol.registry import manifest_of
from dealhall.runtime.keys import PRIVATE, write_private

FILE = "debrief.html"  # It has people's names, so it is among the private files.
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Debrief</title>
<style>
:root { color-scheme: light dark; scroll-snap-type: y mandatory; }
body { margin: 0; }
img { display: block; width: 100%; height: 100vh; object-fit: contain; scroll-snap-align: start; }
@page { size: landscape; }
</style>
"""


def has_debrief(study: Study) -> bool:
    return bool(manifest_of(study.game).debrief)


def slides_of(journal: Journal, participants: Mapping[int, Person]) -> list[Slide]:
    """Condition by condition. An episode in which no person moved is left out."""
    study, progress = journal.header.study, Progress.of(journal)
    if not (study.people and (part := (manifest := manifest_of(study.game)).debrief)):
        return []
    shown = namer(participants, study.people.model_copy(update=progress.settings))
    played: dict[str, list[Played]] = defaultdict(list)
    for transcript in transcripts(journal):
        parts = progress.people_in.get(transcript.number, {})
        if not any(one.over and one.moves for one in parts.values()):
            continue
        names = transcript.agents
        for seat, one in parts.items():
            name = shown(one.place.person)
            names[seat] = name + f" + {STAND_IN}" * one.stood_in
        moved = {seat for seat, one in parts.items() if one.moves}
        idle = {seat for seat, one in parts.items() if one.idle}
        played[transcript.plan.condition].append(Played(transcript, names, moved, idle))
    draw, several = manifest.load(part), len(study.conditions) > 1
    conditions = (one.name for one in study.conditions if one.name in played)
    return [slide for name in conditions for slide in draw(played[name], name if several else "")]


def read_slides(folder: Path, participants: Mapping[int, Person]) -> list[Slide]:
    with Journal(folder) as journal:
        journal.hold_still()
        return slides_of(journal, participants)


def write_debrief(journal: Journal, participants: Mapping[int, Person]) -> None:
    if has_debrief(journal.header.study) and (slides := slides_of(journal, participants)):
        images = "".join(f'<img src="{slide.image}" alt="{escape(slide.words)}">\n' for slide in slides)
        write_private(journal.path.parent / PRIVATE / FILE, _PAGE + images)
