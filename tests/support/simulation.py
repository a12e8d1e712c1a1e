"""The hub's core and real SDK clients in one process, on a fake clock and a network that can misbehave."""

import heapq
import itertools
import math
from dataclasses import dataclass
from random import Random

from dealhall.agents.client import Client
from dealhall.agents.dispatch import Dispatcher
from dealhall.agents.loading import load_agent
from dealhall.broker.hub import Hub
from dealhall.broker.resuming import ResumeState
from dealhall.broker.schedule import StudySchedule
from dealhall.broker.session import Connection, token_hash
from dealhall.journal.entries import Entry, Kind
from dealhall.market.game import rules_half
from dealhall.protocol.codec import MSGPACK
from dealhall.study.lineups import plans
from dealhall.study.loading import load_study


@dataclass
class Faults:
    drop: float = 0
    repeat: float = 0
    delay: float = 0  # Up to this many seconds for each frame, which also reorders them.
    agent_death: float = 0  # Chances for each frame that the hub gets.
    hub_death: float = 0


class Core:
    """A hub whose journal is a list. It hands frames over only after their entries are in that list."""

    built_in = confined = ()  # As far as the hub knows.

    def __init__(self, path):
        self.study = load_study(path).study
        self.tokens = {entrant.who: f"token of {entrant.who}" for entrant in self.study.agents}
        self.entries = []
        self.now = 0.0
        self.boot()

    def boot(self):
        def where(kind):
            return [entry.episode for entry in self.entries if entry.kind == kind]

        def recall(episodes):
            return [entry for entry in self.entries if entry.episode in episodes]

        past = ResumeState(
            recall, len(where(Kind.START)), len(where(Kind.OUTCOME)), where(Kind.BLOCK), where(Kind.CLOSE)
        )
        hashes = {who: token_hash(token) for who, token in self.tokens.items()}
        game, schedule = rules_half(self.study.game), StudySchedule(plans(self.study), past.closed)
        self.hub = Hub(game, schedule, hashes, self.study.hub, past, self.built_in, None, self.confined)

    def advance(self):
        if not self.hub.started and not self.hub.awaited:
            self.hub.start()
        entries, frames = self.hub.advance(self.now)
        self.entries += [
            Entry(e.kind, e.episode, MSGPACK.parse(packed := MSGPACK.encode(e.body)), 0, len(packed))
            for e in entries
        ]
        return frames

    def bodies(self, kind):
        return [entry.body for entry in sorted(self.entries, key=lambda e: e.episode) if entry.kind == kind]

    def events(self, *types):
        pages = (e.body for e in self.entries if e.kind in (Kind.BRIEF, Kind.REFUSAL, Kind.TURN))
        return [event for page in pages for event in page if event["type"] in types]


class Simulation(Core):
    def __init__(self, path, faults=None, seed=0, codec=MSGPACK):
        super().__init__(path)
        self.faults, self.draws, self.codec = faults or Faults(), Random(seed), codec
        self.told = {who: [] for who in self.tokens}  # Every frame that the hub sent.
        self.deaths = {"agent": 0, "hub": 0}
        self._frames_heard = 0
        self._queue, self._order, self._peers = [], itertools.count(), {}
        self._kinds = {entrant.who: load_agent(entrant.use) for entrant in self.study.agents}
        for who in self.tokens:
            self._launch(who)

    def _launch(self, who):
        peer = Connection("simulated", (who, next(self._order)))
        kind = self._kinds[who]
        client = Client(
            self.tokens[who], kind.capacity, self.codec, lambda f: self._post(True, peer, f), self._clock
        )
        self._peers[who] = (peer, client, Dispatcher(kind, client))
        client.hello()

    def _clock(self):
        return self.now

    def _post(self, to_hub, peer, frame):
        chance = self.draws.random
        for _ in range((chance() >= self.faults.drop) + (chance() < self.faults.repeat)):
            arrival = self.now + 0.001 + chance() * self.faults.delay
            heapq.heappush(self._queue, (arrival, next(self._order), to_hub, peer, frame))

    def run(self):
        while not self.hub.finished:
            assert self.now < 100_000, "the run is stuck"
            arrival = self._queue[0][0] if self._queue else math.inf
            self.now = max(self.now, min(arrival, self.hub.wake, self.now + 0.5))
            while self._queue and self._queue[0][0] <= self.now:
                self._deliver(*heapq.heappop(self._queue)[2:])
            for _, client, _ in self._peers.values():
                client.tick()
            for peer, frame in self.advance():
                self.told[peer.peer[0]].append(self.codec.parse(frame))
                self._post(False, peer, frame)
        return self

    def _deliver(self, to_hub, peer, frame):
        who = peer.peer[0]
        current, _, dispatcher = self._peers[who]
        if peer != current:
            return
        if not to_hub:
            assert next(dispatcher.take([frame]).__await__(), "done") == "done"
            return
        self.hub.gateway.receive(peer, frame, self.now)
        self._frames_heard += 1
        if self._dies("agent", self.faults.agent_death):
            self.hub.restarting(self.hub.sessions[who])
            self._launch(who)
        if self._dies("hub", self.faults.hub_death):
            self.boot()

    def _dies(self, what, chance):
        """Whatever may die does so at least once, however the draws fall."""
        overdue = chance > 0 and not self.deaths[what] and self._frames_heard >= 50
        dies = self.draws.random() < chance or overdue
        self.deaths[what] += dies
        return dies

    def messages(self, who):
        return [message for frame in self.told[who] for message in frame.get("messages", ())]
