"""CURVE keys, for clients on other machines. The files are ZeroMQ's own certificates."""

import re
import tempfile
from pathlib import Path

import zmq
from zmq.utils import z85

from tactiled.errors import SettingsError

SERVER_SECRET = "server.key_secret"
#: Holds the public key of each client that may connect. Deleting one shuts it out.
ALLOWED = "allowed"


def issue_key(folder: Path, name: str) -> str:
    """Allows a new client, making the server's key if need be. Returns the text of the client's file."""
    import zmq.auth

    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise SettingsError(f"{name!r} cannot name a key: use letters, digits, '-', '_' and '.'.")
    allowed = folder / ALLOWED / f"{name}.key"
    if allowed.exists():
        raise SettingsError(f"{allowed} exists. Delete it to replace that key, or choose another name.")
    folder.mkdir(mode=0o750, parents=True, exist_ok=True)
    allowed.parent.mkdir(exist_ok=True)
    if not (folder / SERVER_SECRET).exists():
        (folder / SERVER_SECRET).touch(mode=0o640)
        zmq.auth.create_certificates(folder, "server")
    server_public, _ = zmq.auth.load_certificate(folder / SERVER_SECRET)
    with tempfile.TemporaryDirectory() as scratch:
        public, secret = zmq.auth.create_certificates(
            scratch, name, {"server-key": f'"{server_public.decode()}"'}
        )
        allowed.write_text(Path(public).read_text())
        return Path(secret).read_text()


def secure_client(socket: "zmq.Socket[bytes]", path: Path) -> None:
    found = _read_keys(path)
    if not found.keys() >= {b"public", b"secret", b"server"}:
        raise SettingsError(f"{path}: not a key from `tactile service remote`.")
    socket.curve_publickey, socket.curve_secretkey = found[b"public"], found[b"secret"]
    socket.curve_serverkey = found[b"server"]


class AllowList:
    """Asked at each connection, so that a key that is added or deleted counts at once."""

    def __init__(self, folder: Path) -> None:
        self._allowed = folder / ALLOWED
        try:
            keys = _read_keys(folder / SERVER_SECRET)
            self._public, self._secret = keys[b"public"], keys[b"secret"]
        except (OSError, KeyError):
            raise SettingsError(
                f"{folder} has no readable server key. Run `tactile service remote`."
            ) from None

    def secure_server(self, socket: "zmq.Socket[bytes]") -> None:
        socket.curve_publickey, socket.curve_secretkey = self._public, self._secret
        socket.curve_server, socket.zap_domain = True, b"tactiled"

    def answer(self, zap: "zmq.Socket[bytes]") -> None:
        """Answers one request of ZeroMQ's authentication protocol (RFC 27). Without it, any key gets in."""
        version, request, *_, mechanism, key = zap.recv_multipart()
        try:
            listed = [_read_keys(path).get(b"public") for path in self._allowed.glob("*.key")]
        except OSError:
            listed = []
        welcome = mechanism == b"CURVE" and z85.encode(key) in listed
        zap.send_multipart([version, request, b"200" if welcome else b"400", b"", b"", b""])


def _read_keys(path: Path) -> dict[bytes, bytes]:
    return dict(re.findall(rb'(\w+)-key = "(.{40})"', path.read_bytes()))
