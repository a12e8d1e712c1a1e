"""The clocks of an agent that queues: it answers requests in the order sent, and only the first one's runs.

So it may take many blocks at once, and has just the time for each request that it would have with one.

A queued request has `deadline - asked_at` seconds left. Whatever can change which is first must be done
within `moving_up`, which charges the one that was first, and starts the clock of the one that is.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from dealhall.broker.seats import TimedRequest
from dealhall.broker.session import Session


def first_in_queue(session: Session) -> TimedRequest | None:
    """Another try goes to the back, once the rest of its request has been answered."""
    for id, request in session.requests.items():
        if isinstance(request, TimedRequest) and request.waits_on(id):
            return request
    return None


@contextmanager
def moving_up(session: Session, now: float) -> Iterator[None]:
    if session.queues and (first := first_in_queue(session)):
        first.stop_clock(now)
    try:
        yield
    finally:
        if session.queues and (first := first_in_queue(session)):
            first.run_clock(now)
