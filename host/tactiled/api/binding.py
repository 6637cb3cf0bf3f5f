"""Binds the daemon's sockets, privately unless told otherwise and never over another daemon's."""

import errno
import os
import re
import tempfile
import zlib
from pathlib import Path

import filelock
import zmq

from tactiled.errors import SettingsError

_LOOPBACK = re.compile(r"ipc://[^@].*|tcp://(127(\.\d+){3}|\[::1\]|lo):\d+")


def is_local(endpoint: str) -> bool:
    return bool(_LOOPBACK.fullmatch(endpoint))


def default_control(publish: str) -> str:
    """A socket that only this user, or the service's group, can reach. Each publisher has its own."""
    if "RUNTIME_DIRECTORY" in os.environ:
        return f"ipc://{os.environ['RUNTIME_DIRECTORY']}/control"
    folder = Path(os.environ.get("XDG_RUNTIME_DIR") or tempfile.gettempdir(), f"tactiled-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.is_symlink() or folder.stat().st_uid != os.getuid():
        raise SettingsError(f"{folder} belongs to someone else. Name a control socket with --control.")
    return f"ipc://{folder}/control-{zlib.crc32(publish.encode()):08x}"


def absolute(endpoint: str) -> str:
    """In a form that binds, and that means the same to a client in another folder."""
    if endpoint.startswith("ipc://") and not endpoint.startswith("ipc://@"):
        return f"ipc://{Path(endpoint.removeprefix('ipc://')).absolute()}"
    return endpoint.replace("//localhost:", "//127.0.0.1:")


class Binder:
    def __init__(self) -> None:
        self._locks: dict[Path, filelock.BaseFileLock] = {}

    def bind(self, socket: "zmq.Socket[bytes]", endpoint: str) -> None:
        taken = SettingsError(f"{endpoint} is in use. Stop the other tactiled, or choose another endpoint.")
        if endpoint.startswith("ipc://"):
            # ZeroMQ would delete whatever is at the path, even a live daemon's socket.
            path = Path(endpoint.removeprefix("ipc://"))
            if path.exists() and not path.is_socket():
                raise SettingsError(f"{path} exists and is not a socket. Choose another endpoint.")
            try:
                lock = filelock.FileLock(f"{path}.lock", timeout=0, mode=0o660)
                lock.acquire()
            except filelock.Timeout:
                raise taken from None
            self._locks[path] = lock
        socket.linger, socket.ipv6 = 200, "[" in endpoint
        umask = os.umask(0o117)
        try:
            socket.bind(endpoint)
        except zmq.ZMQError as error:
            if error.errno == errno.EADDRINUSE:
                raise taken from None
            raise SettingsError(
                f"cannot listen on {endpoint!r}: {os.strerror(error.errno or errno.EINVAL)}. "
                "Write tcp://127.0.0.1:PORT or ipc://PATH."
            ) from None
        finally:
            os.umask(umask)

    def release(self) -> None:
        for path, lock in self._locks.items():
            path.unlink(missing_ok=True)
            lock.release()
