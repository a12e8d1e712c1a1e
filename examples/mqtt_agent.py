"""A stateless freight agent on bare MQTT and JSON. It uses nothing of dealhall: pip install paho-mqtt"""

import json
import os
import socket
import sys
import time
from typing import Any
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

URL, TOKEN = urlsplit(os.environ["DEALHALL_URL"]), os.environ["DEALHALL_TOKEN"]
PREFIX, _, NAME = URL.path.strip("/").rpartition("/")
HELLO = {"type": "hello", "protocol": 1, "token": TOKEN}


def decide(request: dict[str, Any], ask: dict[str, Any]) -> dict[str, Any]:
    if "accept" in ask["legal"] and ask["offer"]["payoff"] > 0:
        return {"type": "accept", "table": ask["table"], "offer": ask["offer"]["id"]}
    limits = ask["limits"]["price"]
    price = (
        limits["max"] if request["role"] == "carrier" else min(limits["max"], request["facts"]["estimate"])
    )
    return {"type": "offer", "table": ask["table"], "terms": {"price": price}}


class Negotiator:
    def __init__(self) -> None:
        self.heard_at = time.monotonic()
        self.client = client = Client(CallbackAPIVersion.VERSION2)
        client.username_pw_set(unquote(URL.username or ""), unquote(URL.password or "") or TOKEN)
        if URL.scheme == "mqtts":
            client.tls_set()
        client.on_connect, client.on_message = self.connected, self.heard

    def send(self, frame: dict[str, Any]) -> None:
        self.client.publish(f"{PREFIX}/up/{NAME}", json.dumps(frame))

    def connected(self, *details: Any) -> None:
        if (reason := details[3]).is_failure:
            sys.exit(f"The broker refused the login: {reason}")
        self.client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.client.subscribe(f"{PREFIX}/down/{NAME}")
        self.send(HELLO)

    def heard(self, client: Client, _: Any, message: MQTTMessage) -> None:
        self.heard_at, frame = time.monotonic(), json.loads(message.payload)
        if frame["type"] == "bye":
            sys.exit(0)
        elif frame["type"] == "error" and frame["fatal"]:
            sys.exit(frame["message"])
        elif frame["type"] == "error" and frame["code"] == "hello_first":
            self.send(HELLO)
        elif frame["type"] == "update":
            requests = [each for each in frame["messages"] if each["type"] == "request"]
            replies = [
                {"request": r["id"], "moves": [decide(r, ask) for ask in r["tables"]]} for r in requests
            ]
            if replies:
                self.send({"type": "replies", "replies": replies})

    def run(self) -> None:
        self.client.connect_async(URL.hostname or "", URL.port or 1883)
        while True:
            if self.client.loop(timeout=0.5):  # Anything but 0 means that there is no connection.
                try:
                    self.client.reconnect()
                except OSError:
                    time.sleep(0.5)
            elif time.monotonic() - self.heard_at > 2:
                # A broker can lose frames and tell nobody. A hello has every open request sent again.
                self.heard_at = time.monotonic()
                self.send(HELLO)


if __name__ == "__main__":
    if not URL.scheme.startswith("mqtt"):
        sys.exit("DEALHALL_URL must be an mqtt:// or mqtts:// address.")
    Negotiator().run()
