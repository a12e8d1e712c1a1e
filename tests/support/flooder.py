"""Joins over any transport, then sends small frames as fast as it can, for the seconds in its argument."""

import json
import os
import sys
import time

import zmq
from websockets.sync.client import connect

from tests.support.hosting import Visitor

url, token = os.environ["DEALHALL_URL"], os.environ["DEALHALL_TOKEN"]
if url.startswith("tcp"):
    socket = zmq.Context().socket(zmq.DEALER)
    socket.sndtimeo, socket.linger = 1000, 0
    socket.connect(url)
    send = socket.send
elif url.startswith("ws"):
    send = connect(url, proxy=None, max_queue=None).send
else:
    visitor = Visitor(url, token)

    def send(frame):
        visitor.client.publish(visitor.address.topic("up"), frame)


send(json.dumps({"type": "hello", "protocol": 1, "token": token}).encode())
stop = time.monotonic() + float(sys.argv[1])
while time.monotonic() < stop:
    send(b'{"type": "ping"}')
    send(b"{")  # It counts elevenfold. On a busy machine the hub cannot read pings as fast as it allows them.
