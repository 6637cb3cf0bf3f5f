"""What systemd expects of a service: notices on its socket, and log lines that carry a priority."""

import contextlib
import logging
import os
import socket

_PRIORITIES = {logging.INFO: 6, logging.WARNING: 4}


def notify(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender, contextlib.suppress(OSError):
            sender.sendto(
                state.encode(), socket.MSG_DONTWAIT, "\0" + address[1:] if address[0] == "@" else address
            )


def watchdog_interval_s() -> float | None:
    """How often to send WATCHDOG=1, with room for two to be late."""
    timeout_us = os.environ.get("WATCHDOG_USEC", "")
    return int(timeout_us) / 3e6 if timeout_us.isdigit() else None


class _JournalFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"<{_PRIORITIES.get(record.levelno, 3)}>{super().format(record)}"


def start_logging() -> None:
    handler = logging.StreamHandler()
    in_journal = "JOURNAL_STREAM" in os.environ
    handler.setFormatter(_JournalFormatter() if in_journal else logging.Formatter("tactiled: %(message)s"))
    logger = logging.getLogger("tactiled")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
