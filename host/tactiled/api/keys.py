"""CURVE keys, for clients on other machines. The files are ZeroMQ's own certificates."""

import re
import tempfile
from pathlib import Path

import zmq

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
    found = dict(re.findall(rb'(\w+)-key = "(.{40})"', path.read_bytes()))
    if not found.keys() >= {b"public", b"secret", b"server"}:
        raise SettingsError(f"{path}: not a key from `tactile service remote`.")
    socket.curve_publickey, socket.curve_secretkey = found[b"public"], found[b"secret"]
    socket.curve_serverkey = found[b"server"]
