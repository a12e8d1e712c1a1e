"""An agent on a bare ZeroMQ socket that joins and then misbehaves as its argument says."""

import os
import random
import sys

import msgpack
import zmq

socket = zmq.Context().socket(zmq.DEALER)
socket.connect(os.environ["DEALHALL_URL"])
socket.send(msgpack.packb({"type": "hello", "protocol": 1, "token": os.environ["DEALHALL_TOKEN"]}))
draws = random.Random(0)
while msgpack.unpackb(socket.recv())["type"] != "bye":
    while sys.argv[1] == "flood":
        socket.send(msgpack.packb({"type": "ping"}))
    while sys.argv[1] == "print":
        print("x" * 1000)
    if not socket.poll(50):
        socket.send(draws.randbytes(draws.randrange(200)))
        socket.send_multipart([b"two", b"parts"])
        socket.send(b"\x91" * 5000)
        while socket.poll(100) and msgpack.unpackb(socket.recv())["type"] == "error":
            pass
