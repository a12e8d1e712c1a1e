"""The status of an agent's connection, and every way in which it can change.

Theory of operation
-------------------
The hub keeps one `Session` for each token, and a session has one `Status`. Only `Session` changes it, and
only by looking up a `Trigger` in `TRANSITIONS`. A pair that is not in the table is a fault of the hub's,
never of an agent's: nothing that an agent sends can cause one.

The status says what the hub does when a move of the agent's is due:

- It asks, and the clock runs: EXPECTED, CONNECTED, DISCONNECTED. An agent gains no time by hanging up.
- It asks, and the clock stands still: CUT_OFF, RESTARTING. The delay is of the hub's own making. Whoever
  causes one of these must end it, by RECOVERY, a HELLO or RETIRE, or play waits for ever.
- It plays the game's default at once: the three ABSENT statuses. Absence outlasts a lost connection and a
  new process, which is why there are three. `Misses` decides when it begins and when it may end.
- It plays the default, and tells the agent nothing more: RETIRED, EXPELLED. There is no way back, and
  their hellos are turned away before they reach this table.

What an agent is (built in, outside, a person, a stand-in) never changes, and is no part of its status.
"""

from enum import Enum, auto
from functools import cached_property


class Trigger(Enum):
    HELLO = auto()  # It has shown its token, on a new connection or on the one that it has.
    DISCONNECT = auto()
    OUTAGE = auto()  # The hub has lost the MQTT broker that the agent is behind.
    RECOVERY = auto()  # And has it again.
    RESTART = auto()  # Its process has ended, and its supervisor is starting another.
    STOP_WAITING = auto()  # It missed deadlines, or did not come in time, or its person is away.
    RETURN = auto()  # It has been heard from since.
    RETIRE = auto()  # Its supervisor has given it up, or its person has left.
    EXPEL = auto()  # It kept flooding the hub.


class Status(Enum):
    EXPECTED = auto()  # It has not yet said hello to this hub.
    CONNECTED = auto()
    DISCONNECTED = auto()
    CUT_OFF = auto()
    RESTARTING = auto()
    ABSENT = auto()
    ABSENT_DISCONNECTED = auto()
    ABSENT_RESTARTING = auto()
    RETIRED = auto()
    EXPELLED = auto()  # Its frames are not even read.

    # These are cached, since some are read for every message.

    @cached_property
    def out(self) -> bool:
        return self in (Status.RETIRED, Status.EXPELLED)

    @cached_property
    def absent(self) -> bool:
        """Its defaults are played at once."""
        return self.out or self in (Status.ABSENT, Status.ABSENT_DISCONNECTED, Status.ABSENT_RESTARTING)

    @cached_property
    def clock_stopped(self) -> bool:
        return self in (Status.CUT_OFF, Status.RESTARTING)

    @cached_property
    def restarting(self) -> bool:
        """Its next hello is a new process's, which knows nothing."""
        return self in (Status.RESTARTING, Status.ABSENT_RESTARTING)

    @cached_property
    def awaited(self) -> bool:
        """Play does not begin without it."""
        return self in (Status.EXPECTED, Status.DISCONNECTED, Status.RESTARTING)


TRANSITIONS: dict[Status, dict[Trigger, Status]] = {
    Status.EXPECTED: {
        Trigger.HELLO: Status.CONNECTED,
        Trigger.RESTART: Status.RESTARTING,
        Trigger.STOP_WAITING: Status.ABSENT_DISCONNECTED,
        Trigger.RETIRE: Status.RETIRED,
    },
    Status.CONNECTED: {
        Trigger.HELLO: Status.CONNECTED,
        Trigger.DISCONNECT: Status.DISCONNECTED,
        Trigger.OUTAGE: Status.CUT_OFF,
        Trigger.RECOVERY: Status.CONNECTED,
        Trigger.RESTART: Status.RESTARTING,
        Trigger.STOP_WAITING: Status.ABSENT,
        Trigger.RETIRE: Status.RETIRED,
        Trigger.EXPEL: Status.EXPELLED,
    },
    Status.DISCONNECTED: {
        Trigger.HELLO: Status.CONNECTED,
        Trigger.RESTART: Status.RESTARTING,
        Trigger.STOP_WAITING: Status.ABSENT_DISCONNECTED,
        Trigger.RETIRE: Status.RETIRED,
    },
    Status.CUT_OFF: {
        Trigger.HELLO: Status.CONNECTED,
        Trigger.DISCONNECT: Status.CUT_OFF,  # Only the hello that follows starts its clock again.
        Trigger.OUTAGE: Status.CUT_OFF,
        Trigger.RECOVERY: Status.CONNECTED,
        Trigger.RESTART: Status.RESTARTING,
        Trigger.STOP_WAITING: Status.ABSENT,
        Trigger.RETIRE: Status.RETIRED,
        Trigger.EXPEL: Status.EXPELLED,
    },
    Status.RESTARTING: {
        Trigger.HELLO: Status.CONNECTED,
        Trigger.RESTART: Status.RESTARTING,
        Trigger.RETIRE: Status.RETIRED,
    },
    Status.ABSENT: {
        Trigger.HELLO: Status.ABSENT,
        Trigger.DISCONNECT: Status.ABSENT_DISCONNECTED,
        Trigger.OUTAGE: Status.ABSENT,  # It has no clock to stop.
        Trigger.RECOVERY: Status.ABSENT,
        Trigger.RESTART: Status.ABSENT_RESTARTING,
        Trigger.RETURN: Status.CONNECTED,
        Trigger.RETIRE: Status.RETIRED,
        Trigger.EXPEL: Status.EXPELLED,
    },
    Status.ABSENT_DISCONNECTED: {
        Trigger.HELLO: Status.ABSENT,
        Trigger.RESTART: Status.ABSENT_RESTARTING,
        Trigger.RETURN: Status.DISCONNECTED,  # A person can ask for their seat without a connection.
        Trigger.RETIRE: Status.RETIRED,
    },
    Status.ABSENT_RESTARTING: {
        Trigger.HELLO: Status.ABSENT,
        Trigger.RESTART: Status.ABSENT_RESTARTING,
        Trigger.RETIRE: Status.RETIRED,
    },
    Status.RETIRED: {
        Trigger.DISCONNECT: Status.RETIRED,
        Trigger.OUTAGE: Status.RETIRED,
        Trigger.RECOVERY: Status.RETIRED,
        Trigger.RESTART: Status.RETIRED,
        Trigger.RETURN: Status.RETIRED,
        Trigger.RETIRE: Status.RETIRED,
        Trigger.EXPEL: Status.EXPELLED,
    },
    Status.EXPELLED: {
        Trigger.DISCONNECT: Status.EXPELLED,
        Trigger.OUTAGE: Status.EXPELLED,
        Trigger.RECOVERY: Status.EXPELLED,
        Trigger.RESTART: Status.EXPELLED,
        Trigger.RETURN: Status.EXPELLED,
        Trigger.RETIRE: Status.EXPELLED,
    },
}
