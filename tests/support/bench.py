"""A hub's core with one shipper and two carriers, all worked by hand."""

from dealhall.broker.output import LINGER
from dealhall.broker.session import Connection
from dealhall.journal.plan import AgentId
from dealhall.protocol.codec import MSGPACK
from tests.support.simulation import Core
from tests.support.studies import write_study


class Hand:
    def __init__(self, bench, who):
        self.bench = bench
        self.who = who
        self.token = bench.tokens.get(who)
        self.connection = Connection("hand", object())
        self.frames = []
        bench.hands[self.connection] = self

    def send(self, frame):
        data = frame if isinstance(frame, bytes) else MSGPACK.encode(frame)
        self.bench.hub.gateway.receive(self.connection, data, self.bench.now)
        self.bench.wait(0)

    def hello(self, **more):
        self.send({"type": "hello", "protocol": 1, "token": self.token, **more})

    def messages(self, kind):
        return [m for frame in self.frames for m in frame.get("messages", ()) if m["type"] == kind]

    def events(self, kind):
        return [
            event
            for message in self.messages("events")
            for event in message["events"]
            if event["type"] == kind
        ]

    @property
    def request(self):
        return self.messages("request")[-1]

    @property
    def errors(self):
        return [frame["code"] for frame in self.frames if frame["type"] == "error"]

    def reply(self, *moves, request=None):
        reply = {"request": (request or self.request)["id"], "moves": list(moves)}
        self.send({"type": "replies", "replies": [reply]})

    def offer_everywhere(self, **more):
        asks = self.request["tables"]
        self.reply(*(offer(ask["table"], ask["limits"]["price"]["max"], **more) for ask in asks))


def offer(table, price, **more):
    return {"type": "offer", "table": table, "terms": {"price": price}, **more}


class Bench(Core):
    def __init__(self, folder, episodes=1, pacing="turns", **top):
        agents = [{"name": name, "remote": True, "roles": [role]} for name, role in self.FIELD]
        rules = {"lane_price_max": 1000, "volatility": 0, "pacing": pacing}
        super().__init__(write_study(folder, agents, blocks=1, episodes=episodes, rules=rules, **top))
        self.hands = {}
        self.shipper, *self.carriers = (Hand(self, AgentId(*who)) for who in self.FIELD)
        for hand in list(self.hands.values()):
            hand.hello()
        self.wait(LINGER)
        self.carriers.sort(key=lambda hand: hand.events("brief")[0]["seat"])

    FIELD = (("ann", "shipper"), ("bob", "carrier"), ("cy", "carrier"))

    def wait(self, seconds):
        self.now += seconds
        while True:
            for connection, frame in self.advance():
                self.hands[connection].frames.append(MSGPACK.parse(frame))
            if self.hub.wake > self.now or self.hub.finished:
                return
