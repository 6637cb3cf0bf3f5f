"""Prints each recognised object, with asyncio. Needs only pyzmq.  Usage: subscribe_async.py [ENDPOINT]"""

import asyncio
import json
import sys

import zmq.asyncio


async def main(endpoint: str = "tcp://127.0.0.1:5556") -> None:
    socket = zmq.asyncio.Context().socket(zmq.SUB)
    socket.connect(endpoint)
    socket.subscribe("result ")
    while True:
        result = json.loads((await socket.recv()).removeprefix(b"result "))
        if result["final"]:
            print(result["label"] if result["known"] else "unknown", flush=True)


asyncio.run(main(*sys.argv[1:]))
