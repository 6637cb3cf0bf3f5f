"""Reads TOML into typed settings, and says where a mistake stands."""

import difflib
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tactiled.errors import SettingsError

VERSION = 1
MAX_BYTES = 1_000_000
Settings = TypeVar("Settings")


class TomlFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open(encoding="utf-8-sig") as file:
                self.text = file.read(MAX_BYTES + 1)
            if len(self.text) > MAX_BYTES:
                raise SettingsError(f"{path}: over {MAX_BYTES:,} characters, so not a settings file.")
            self.table = tomllib.loads(self.text)
        except OSError as error:
            raise SettingsError(f"{path}: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise SettingsError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise SettingsError(f"{path}: not valid TOML: {error}.") from None
        version = self.table.pop("version", VERSION)
        if version != VERSION:
            raise self.error("version", f"is {version!r}, and this tactiled reads version {VERSION}.")

    def beside(self, name: str | Path) -> Path:
        """A path in the file is relative to the file."""
        return self.path.absolute().parent / Path(name).expanduser()

    def convert(
        self, table: dict[str, Any], kind: type[Settings], section: str = "", also: Iterable[str] = ()
    ) -> Settings:
        """`also` lists keys that the caller has taken out, for suggesting them."""
        try:
            return msgspec.convert(table, kind)
        except msgspec.ValidationError as error:
            problem, _, where = str(error).partition(" - at `$")
            if unknown := re.search(r"unknown field `(.*)`", problem):
                names = [*getattr(kind, "__struct_fields__", ()), *also]
                near = [] if where else difflib.get_close_matches(unknown[1], names, n=1)
                hint = f" Did you mean `{near[0]}`?" if near else ""
                raise self.error(unknown[1], f"is not a setting.{hint}", section) from None
            if keys := re.findall(r"\.(\w+)", where):
                raise self.error(keys[-1], f"is wrong: {problem}.", section) from None
            # A check across settings names its key first.
            key, _, rest = problem.partition(": ")
            raise self.error(key, f"is wrong: {rest or problem}.", section) from None

    def error(self, key: str, problem: str, section: str = "") -> SettingsError:
        header = re.search(rf"^\s*\[.*\b{re.escape(section)}\b", self.text, re.M) if section else None
        found = re.compile(rf"^[^#\n]*?\b{re.escape(key)}\b[\"']?\s*[=.\]]", re.M).search(
            self.text, header.start() if header else 0
        )
        line = f", line {self.text.count(chr(10), 0, found.end()) + 1}" if found else ""
        return SettingsError(f"{self.path}{line}: `{key}` {problem}")
