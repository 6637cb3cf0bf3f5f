"""Where the daemon listens unless told otherwise."""

PUBLISH = "tcp://127.0.0.1:5556"


def remote_control(publish: str) -> str:
    """A daemon that serves other machines takes their requests on the port after its publisher's."""
    host, _, port = publish.rpartition(":")
    return f"{host}:{int(port) + 1}"
