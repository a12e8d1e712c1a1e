"""A viewer beside the test, and journals written an entry at a time for it to follow."""

import asyncio
from contextlib import contextmanager

from dealhall.journal.entries import Entry, Kind
from dealhall.journal.plan import Place, Plan
from dealhall.journal.store import FILE, Writer
from dealhall.web.site import bind, serving
from dealhall.web.viewer import listing
from dealhall.web.viewer.app import Viewer
from dealhall.web.viewer.episode import episode
from dealhall.web.viewer.filters import Filter
from dealhall.web.viewer.findings import Examiner
from dealhall.web.viewer.reader import Reader
from dealhall.web.viewer.search import Search
from tests.support.studies import header_of
from tests.support.threads import in_thread

SEATS = ["shipper-1", "carrier-1"]


@contextmanager
def viewing(folder, number=None):
    """The link to a run, or to one of its episodes."""
    viewer, place = Viewer(folder / FILE), f"episode={number}&" if number else ""

    async def serve():
        async with serving(viewer.app, bound):
            await asyncio.Future()

    with bind("127.0.0.1", 0) as bound:
        bound.listen()
        with in_thread(serve()):
            yield f"http://127.0.0.1:{bound.getsockname()[1]}/#{place}key={viewer.key}"


def shown(folder, number, seat=None):
    with Reader(folder) as reader:
        return episode(reader, number, seat, Filter())


def listed(folder, agent="", condition="", finding="", q="", outcome=""):
    wanted, examiner = Filter(agent, condition, finding, Search(q), outcome), Examiner()
    rows, page, read = [], {"after": 0, "done": False}, 0
    with Reader(folder) as reader:
        while not page["done"]:
            page = listing.page(reader, examiner, wanted, page["after"])
            rows, read = rows + page["rows"], read + page["read"]
        assert read == reader.begun()
    return {row["episode"]: row for row in rows}


def begin_journal(folder, game):
    Writer.create(folder / FILE, header_of(game, title="Live"))
    return Writer(folder / FILE)


def opening(number, condition, people=(7, 12)):
    """The entries with which two people begin an episode on an open floor."""
    places = [Place(seat, seat[:-2], "people", 0, person=n) for seat, n in zip(SEATS, people, strict=True)]
    own = [{"sale_price": 900, "goods_cost": 100, "estimate": 500, "spread": 50}, {}]
    lanes = [{}, {"lane_price": 400, "spread": 50, "floor": 300, "ceiling": 900}]
    briefs = [
        {"type": "brief", "to": [p.seat], "seat": p.seat, "role": p.role, "turns": 2}
        | {"rules": {"accept_past_limit": False}}
        | {"facts": facts, "tables": [{"table": 1, "seats": SEATS, "facts": lane}]}
        for p, facts, lane in zip(places, own, lanes, strict=True)
    ]
    plan = Plan(condition, 1, number, 1, 0, {}, tuple(places))
    return [Entry(Kind.BLOCK, number, plan.to_body()), Entry(Kind.BRIEF, number, briefs)]


def move(number, seat, type, **fields):
    return Entry(Kind.TURN, number, [{"type": type, "table": 1, "seat": seat, "turn": 1, **fields}])


def ending(number):
    results = [{"type": "result", "to": [s], "seat": s, "matched": False, "payoff": 0} for s in SEATS]
    return Entry(Kind.TURN, number, [{"type": "bell", "to": SEATS, "turn": 1}, *results])
