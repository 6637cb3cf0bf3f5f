"""Finds the files behind the paths that a user names, in folders and zips too."""

import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import IO

from tactiled.data.options import note
from tactiled.errors import DataError

SESSION_FILE = "session.json"
KINDS = {
    **dict.fromkeys((".npz", ".npy", ".mat", ".h5", ".hdf5", ".hdf"), "arrays"),
    **dict.fromkeys((".csv", ".tsv", ".txt", ".dat", ".tab", ".asf"), "text"),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".gif", ".webp"), "image"),
}
_NOT_DATA = re.compile(r"[.~]|__MACOSX$|(readme|licen[cs]e|copying|notes)(\.txt)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    #: The path, continued inside the zip for one of its members.
    name: str
    kind: str
    open: Callable[[], IO[bytes]]
    #: Opens another file of the same folder, by name.
    open_beside: Callable[[str], IO[bytes]]
    #: The names of all files in that folder.
    beside: tuple[str, ...] = ()

    @property
    def stem(self) -> str:
        return self.name.rpartition("/")[2].rsplit(".", 1)[0]

    @property
    def suffix(self) -> str:
        return _suffix(self.name)

    @property
    def folder(self) -> str:
        folder = self.name.rpartition("/")[0]
        return folder if folder.strip("./") else Path(folder).resolve().as_posix()


def find_sources(paths: Iterable[Path | str], closing: ExitStack) -> list[Source]:
    """Zips stay open until `closing` ends. A file that is named twice is read once."""
    found: dict[tuple[str, str], Source] = {}
    empty, resolved = [], cache(os.path.realpath)
    for path in map(Path, paths):
        if not path.exists():
            raise DataError(f"{path}: no such file or folder.")
        if path.is_file() and _suffix(path.name) not in (*KINDS, ".zip") and path.name != SESSION_FILE:
            raise DataError(
                f"{path}: not a kind of file that can be read. Save it as CSV, NPZ, MAT, HDF5 or an image."
            )
        if re.fullmatch(r"\d{6}-\d+\.npz", path.name) and path.with_name(SESSION_FILE).exists():
            raise DataError(f"{path} is only a part of a recording. Name its folder.")
        sources = list(_under(path, closing))
        if not sources:
            empty.append(f"{path} holds no recordings, arrays, tables or images.")
        for source in sources:
            folder, _, name = source.name.rpartition("/")
            found.setdefault((resolved(folder), name), source)
    if not found:
        raise DataError(empty[0] if empty else "no data was named.")
    for text in empty:
        note(text)
    return list(found.values())


def _under(path: Path, closing: ExitStack) -> Iterator[Source]:
    if _suffix(path.name) == ".zip" and path.is_file():
        yield from _in_zip(path, closing)
    elif path.name == SESSION_FILE:
        yield from _under(path.parent, closing)
    elif path.is_file():
        yield from _in_folder(path.parent.as_posix(), [path.name], _open_file, named=True)
    else:
        visited = set()
        for folder, inner, names in os.walk(path, followlinks=True, onerror=_fail):
            if (real := Path(folder).resolve()) in visited:
                inner.clear()
                continue
            visited.add(real)
            inner[:] = sorted((name for name in inner if not _NOT_DATA.match(name)), key=natural)
            yield from _in_folder(Path(folder).as_posix(), names, _open_file)
            for name in sorted(names, key=natural):
                # A zip beside the folder of its name has been unpacked there.
                if _suffix(name) == ".zip" and not _NOT_DATA.match(name) and name[:-4] not in inner:
                    yield from _in_zip(Path(folder, name), closing)


def _in_zip(path: Path, closing: ExitStack) -> Iterator[Source]:
    try:
        archive = closing.enter_context(zipfile.ZipFile(path))
    except zipfile.BadZipFile:
        raise DataError(f"{path} is not a zip file, or is cut short. Copy or download it again.") from None
    # Some Windows tools write backslashes.
    members = {f"{path.as_posix()}/" + name.replace("\\", "/"): name for name in archive.namelist()}
    folders: dict[str, list[str]] = {}
    for name in members:
        folder, _, last = name.rpartition("/")
        if not any(_NOT_DATA.match(part) for part in members[name].split("/")[:-1] if part != "."):
            folders.setdefault(folder, []).append(last)
    for folder in sorted(folders, key=natural):
        yield from _in_folder(folder, folders[folder], lambda name: archive.open(members[name]))


def _in_folder(
    folder: str, names: list[str], opener: Callable[[str], IO[bytes]], named: bool = False
) -> Iterator[Source]:
    prefix = "" if folder == "." else folder.rstrip("/") + "/"

    def open_beside(name: str) -> IO[bytes]:
        return opener(prefix + name)

    if SESSION_FILE in names:
        opened = partial(open_beside, SESSION_FILE)
        yield Source(prefix + SESSION_FILE, "recording", opened, open_beside, tuple(sorted(names)))
        return
    for name in sorted(names, key=natural):
        if _suffix(name) in KINDS and (named or not _NOT_DATA.match(name)):
            yield Source(prefix + name, KINDS[_suffix(name)], partial(open_beside, name), open_beside)


def natural(name: str) -> list[str | int]:
    """Sorts frame2 before frame10."""
    return [int(part) if odd % 2 else part for odd, part in enumerate(re.split(r"([0-9]+)", name))]


def _suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()


def _open_file(name: str) -> IO[bytes]:
    return Path(name).open("rb")


def _fail(error: OSError) -> None:
    raise error
