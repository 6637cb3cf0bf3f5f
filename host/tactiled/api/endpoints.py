"""Where the daemon listens unless told otherwise."""

PUBLISH = "tcp://127.0.0.1:5556"
