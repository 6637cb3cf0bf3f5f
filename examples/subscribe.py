"""Prints each recognised object. Needs only pyzmq.  Usage: subscribe.py [ENDPOINT]"""

import json
import sys

import zmq

socket = zmq.Context().socket(zmq.SUB)
socket.connect(sys.argv[1] if len(sys.argv) > 1 else "tcp://127.0.0.1:5556")
socket.subscribe("result ")

while True:
    topic, _, body = socket.recv().partition(b" ")
    result = json.loads(body)
    if result["final"]:
        print(result["label"] if result["known"] else "unknown", flush=True)
