"""A simulated board with a real daemon on it, as the demo, the tests and the benchmarks need."""

import socket
import subprocess
import sys
from typing import IO


def free_endpoint() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


def start_daemon(
    *arguments: object, log: IO[bytes] | None = None, env: dict[str, str] | None = None
) -> subprocess.Popen[bytes]:
    """In its own session, so that a Ctrl-C reaches whoever started it first."""
    command = [sys.executable, "-m", "tactiled.cli.serve", *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=log, env=env, start_new_session=True)
