import random
from collections import Counter

from dealhall.hall.play.availability import WITH_PROCESSES, Availability
from dealhall.hall.play.matchmaking import Matchmaker, Pairing
from dealhall.hall.play.roster import Player
from dealhall.hall.tables import BotKind

CASES = {1: {"shipper": 1, "carrier": 1}}


def player(bot, kind=BotKind.CONNECTED, owner=None, ladder=1):
    return Player(
        bot, bot, ladder, "freight", str(bot), kind, None if kind is BotKind.HOUSE else owner or bot
    )


def availability_of(players, games_at_once):
    (availability := Availability(games_at_once, rest_seconds=10)).update(players)
    return availability


def fill(availability, now=0):
    matchmaker, begun = Matchmaker(random.Random(1)), []
    while pairing := next(
        filter(None, (matchmaker.choose(*c, CASES) for c in availability.choices(range(99), now))), 0
    ):
        availability.began(pairing)
        begun.append(pairing)
    return begun


def test_a_bot_that_the_matchmaker_passes_over_still_plays_on_every_ladder():
    players = [player(bot, ladder=1 + (bot > 8)) for bot in range(1, 11)]
    house, availability, games = player(50, BotKind.HOUSE), availability_of(players, 1), Counter()
    for now in range(200):
        due, _ = next(availability.choices(range(99), now))
        availability.began(pairing := Pairing(1, ((due[0], "shipper"), (house, "carrier"))))
        availability.ended(pairing, {due[0]: 0}, now)
        games[due[0]] += 1
    assert min(games[one] for one in players) >= 8


def test_one_owners_bots_take_a_share_of_the_places_and_no_bot_two():
    players = [player(50, BotKind.HOUSE), player(1), *(player(bot, owner=2) for bot in range(2, 12))]
    seated = Counter(one.owner for pairing in fill(availability_of(players, 8)) for one, _ in pairing.seats)
    assert (seated[1], seated[2]) == (1, 2)


def test_few_games_start_processes_and_one_owner_has_only_one_of_them():
    uploads = [player(bot, BotKind.UPLOADED, owner=1 + bot // 2) for bot in range(1, 30)]
    begun = fill(availability_of(uploads, 32))
    assert len(begun) == WITH_PROCESSES
    assert len({one.owner for pairing in begun for one, _ in pairing.seats}) == 2 * WITH_PROCESSES


def test_a_failing_bot_pauses_ever_longer_until_it_plays_well_or_is_changed():
    availability = availability_of([one := player(1)], 1)

    def pause():
        return next(now for now in range(999) if list(availability.choices([1], now)))

    pauses = []
    for _ in range(12):
        availability.report(one, 0, 0, failed=True)
        pauses.append(pause())
    assert pauses == [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600]
    availability.report(one, 0, 0, failed=False)
    availability.report(one, 0, 0, failed=True)
    assert pause() == 1
    availability.update([Player(1, 2, 1, "freight", "1", BotKind.CONNECTED, 1)])
    assert pause() == 0
