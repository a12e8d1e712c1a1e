"""Walks the table of an agent's statuses on a real hub, and holds each status to what it promises."""

import pytest

from dealhall.broker.session import AgentKind, Session
from dealhall.broker.status import TRANSITIONS, Status, Trigger
from dealhall.journal.plan import AgentId
from dealhall.protocol.codec import MSGPACK
from tests.support.bench import Bench

EDGES = [(status, trigger) for status, row in TRANSITIONS.items() for trigger in row]


def routes():
    """The shortest way to each status from a session's first."""
    found, queue = {Status.EXPECTED: []}, [Status.EXPECTED]
    for status in queue:
        for trigger, after in TRANSITIONS[status].items():
            if after not in found:
                found[after] = [*found[status], trigger]
                queue.append(after)
    return found


class Walk:
    """Causes each trigger in the way that a transport, a supervisor or an agent does, while a move is due."""

    def __init__(self, folder, status):
        self.bench = bench = Bench(folder, episodes=3)
        bench.boot()
        bench.hub.start()
        bench.wait(0)
        self.hand, self.hub, self.session = bench.shipper, bench.hub, bench.hub.sessions[bench.shipper.who]
        if status is Status.RETIRED:  # With a connection, more can still happen to it.
            self.cause(Trigger.HELLO)
        for trigger in routes()[status]:
            self.cause(trigger)
        assert self.session.status is status

    def cause(self, trigger):
        hub, session, now = self.hub, self.session, self.bench.now
        match trigger:
            case Trigger.HELLO:
                self.receive({"type": "hello", "protocol": 1, "token": self.hand.token})
            case Trigger.DISCONNECT:
                hub.gateway.disconnected(self.hand.connection)
            case Trigger.OUTAGE | Trigger.RECOVERY:
                hub.outage(session, now, over=trigger is Trigger.RECOVERY)
            case Trigger.RESTART:
                hub.restarting(session)
            case Trigger.STOP_WAITING:
                for _ in range(4):  # So that a hello alone does not end the absence.
                    session.misses.add(now, now)
                hub.play_without(session)
            case Trigger.RETURN:
                session.return_if_allowed(now + 1000)
            case Trigger.RETIRE:
                hub.retire(session)
            case Trigger.EXPEL:
                session.frame_limit.adjust(-(10**9))
                session.drop_limit.adjust(-(10**9))
                self.receive({"type": "ping"})

    def receive(self, frame):
        self.hub.gateway.receive(self.hand.connection, MSGPACK.encode(frame), self.bench.now)

    def defaults_after(self, seconds):
        self.bench.wait(seconds)
        return {event["cause"] for event in self.bench.events("defaulted") if event["seat"] == "shipper-1"}


def test_every_status_can_be_reached_and_none_leads_back_from_being_out():
    assert set(routes()) == set(TRANSITIONS) == set(Status)
    assert {trigger for _, trigger in EDGES} == set(Trigger)
    assert all(after.out for status in Status if status.out for after in TRANSITIONS[status].values())


@pytest.mark.parametrize(("status", "trigger"), EDGES, ids=lambda one: one.name)
def test_each_transition_happens_and_the_hub_then_waits_as_the_new_status_says(tmp_path, status, trigger):
    walk = Walk(tmp_path, status)
    walk.cause(trigger)
    after = TRANSITIONS[status][trigger]
    assert walk.session.status is after
    if after in (Status.CONNECTED, Status.ABSENT):
        assert walk.session.connection == walk.hand.connection
    elif after.awaited or after in (Status.ABSENT_DISCONNECTED, Status.ABSENT_RESTARTING):
        assert walk.session.connection is None
    if not status.absent:  # So its first request was still open.
        assert walk.defaults_after(0) == ({"absent"} if after.absent else set())
        if not after.absent:
            assert walk.defaults_after(21) == (set() if after.clock_stopped else {"missed"})


@pytest.mark.parametrize("status", Status, ids=lambda status: status.name)
def test_any_other_trigger_is_a_fault_that_changes_nothing(status):
    session = Session(AgentId("ann", "shipper"), AgentKind.OUTSIDE, 10, 1)
    for trigger in routes()[status]:
        session.change(trigger)
    for trigger in set(Trigger) - set(TRANSITIONS[status]):
        with pytest.raises(RuntimeError, match=f"{trigger.name} cannot happen to ann"):
            session.change(trigger)
    assert session.status is status


@pytest.mark.parametrize("status", Status, ids=lambda status: status.name)
def test_nothing_that_an_agent_or_a_transport_does_is_outside_the_table(tmp_path, status):
    for action in ("hello", "late reply", "flood", "hang up", "outage", "recovery", "silence"):
        walk = Walk(tmp_path, status)
        if action == "late reply":
            walk.receive({"type": "replies", "replies": [{"request": "2.1", "moves": []}]})
        elif action == "silence":
            for _ in range(8):
                walk.bench.wait(11)
        elif action in ("outage", "recovery"):
            if walk.hub.gateway.knows(walk.hand.connection):
                walk.cause(Trigger[action.upper()])
        else:
            walk.cause(
                {"hello": Trigger.HELLO, "flood": Trigger.EXPEL, "hang up": Trigger.DISCONNECT}[action]
            )
        assert walk.session.status.out == (
            status.out or (action == "flood" and Trigger.EXPEL in TRANSITIONS[status])
        )
