"""Carries out what an event's host asks."""

from dealhall.base.errors import UserError
from dealhall.hosted import host_commands
from dealhall.hosted.event_state import Conflict, EventState
from dealhall.hosted.participants import FINAL
from dealhall.journal.entries import Kind


def execute(event: EventState, command: host_commands.Command) -> None:
    hub, now = event.hub, event.server.now()
    match command:
        case host_commands.Start():
            if not event.seat(event.waiting, fill=command.fill):
                enough = "Nobody is" if command.fill else f"Fewer than {event.size} people are"
                raise Conflict(f"{enough} present and ready.")
        case host_commands.AddTime():
            for active in event.blocks_of(command.market):
                active.add_time(command.seconds, now)
        case host_commands.EndReading():
            for active in event.blocks_of(command.market):
                if active.reading:
                    active.reading.mark_ready(active.sessions, "host")
        case host_commands.Announce():
            hub.notify(event.seating.sessions.values(), command.text or None)
        case host_commands.Change():
            event.seating.change_settings(command.model_dump(exclude={"action"}, exclude_none=True))
        case host_commands.AboutPerson():
            _execute_on_person(event, command)
        case host_commands.Plain(action="pause"):
            hub.pause(now)
        case host_commands.Plain(action="resume"):
            hub.resume(now)
        case host_commands.Plain(action="end"):
            hub.end_early(now)
            hub.notify(event.seating.sessions.values())  # A page that is in play asks only when told to.
        case host_commands.Plain(action="close"):
            if not event.may_close:
                raise Conflict("End the event first, and let its markets finish.")
            hub.resume(now)
            hub.close()
    event.write(Kind.HOST, command.model_dump(exclude_none=True))
    if event.progress.paused and event.progress.is_final:  # The pause would hold up nothing but the end.
        execute(event, host_commands.Plain(action="resume"))


def _execute_on_person(event: EventState, command: host_commands.AboutPerson) -> None:
    if not (person := event.participants.people.get(command.person)):
        raise UserError(f"There is no person {command.person}.")
    session = event.seating.sessions[person.number]
    if command.action == "remove":
        if event.stage(person) in {*FINAL} - {"removed"}:
            raise Conflict(f"Person {person.number} has finished already.")
        event.dismiss(person, "removed", "The host removed them.")
    elif command.action == "stand_in":
        if event.stage(person) != "playing":
            raise Conflict(f"Person {person.number} has no seat.")
        event.seating.take_away(person, "replaced")
    else:
        event.participants.update(person, muted=command.action == "mute")
        event.hub.set_muted(session, person.muted)
        event.hub.notify([session])
