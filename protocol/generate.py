"""Writes every generated file. Run `python -m protocol.generate`; a test fails when one is stale."""

import json
import re
import tomllib
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
NOTICE = "Generated from protocol/wire.toml by `python -m protocol.generate`. Do not edit."
STRUCT_CODES = {"8": "B", "16": "H", "32": "I"}
Definition = dict[str, Any]


def parse_type(written: str) -> tuple[str, str | None]:
    """The width in bits and, for an array, its length."""
    match = re.fullmatch(r"u(8|16|32)(?:\[(\d+)\])?", written)
    if match is None:
        raise ValueError(f"unknown type {written}")
    return match[1], match[2]


def python_side(wire: Definition) -> str:
    lines = [
        f'"""{NOTICE}"""',
        "",
        "import struct",
        "from enum import IntEnum",
        "from typing import ClassVar",
    ]
    lines += ["", "import msgspec", "", f"VERSION = {wire['version']}"]
    lines += [f"{name} = {value}" for name, (value, _) in wire["constants"].items()]
    for name, members in wire["enums"].items():
        lines += ["", "", f"class {name}(IntEnum):"]
        lines += [f"    {member} = {value}" for member, (value, _) in members.items()]
    lines += ["", "", "class Packet(msgspec.Struct, frozen=True):"]
    lines += ["    ID: ClassVar[int]", "    LAYOUT: ClassVar[struct.Struct]"]
    for name, packet in wire["packets"].items():
        types = {field: parse_type(written) for field, written, _ in packet["fields"]}
        layout = "".join(f"{length}s" if length else STRUCT_CODES[bits] for bits, length in types.values())
        lines += ["", "", f"class {name}(Packet, frozen=True):", f"    ID = {packet['id']}"]
        lines += [f'    LAYOUT = struct.Struct("<B{layout}")', ""]
        lines += [f"    {field}: {'bytes' if length else 'int'}" for field, (_, length) in types.items()]
    lines += ["", "", "PACKETS: dict[int, type[Packet]] = {"]
    lines += [f"    {packet['id']}: {name}," for name, packet in wire["packets"].items()]
    return "\n".join([*lines, "}", ""])


def cpp_side(wire: Definition) -> str:
    lines = [f"// {NOTICE}", "#pragma once", "#include <stdint.h>", "", "namespace wire {", ""]
    lines += [f"constexpr uint8_t VERSION = {wire['version']};"]
    for name, (value, _) in wire["constants"].items():
        lines += [f"constexpr uint{8 if value < 256 else 16 if value < 65536 else 32}_t {name} = {value};"]
    for name, members in wire["enums"].items():
        listed = ", ".join(f"{member} = {value}" for member, (value, _) in members.items())
        lines += ["", f"enum {name} : uint8_t {{ {listed} }};"]
    for name, packet in wire["packets"].items():
        lines += ["", f"struct __attribute__((packed)) {name} {{"]
        lines += [f"  static constexpr uint8_t ID = {packet['id']};", "  uint8_t id;"]
        for field, written, _ in packet["fields"]:
            bits, length = parse_type(written)
            lines += [f"  uint{bits}_t {field}{f'[{length}]' if length else ''};"]
        lines += ["};"]
    return "\n".join([*lines, "", "}  // namespace wire", ""])


def spec_tables(wire: Definition) -> Iterator[str]:
    yield f"This is version {wire['version']}.\n\n### Constants\n\n| Name | Value | Meaning |\n|---|---|---|"
    groups = {"": wire["constants"]} | {f"{name}.": members for name, members in wire["enums"].items()}
    for group, members in groups.items():
        yield from (f"| `{group}{name}` | {value} | {doc} |" for name, (value, doc) in members.items())
    for name, packet in wire["packets"].items():
        yield f"\n### {name} (id {packet['id']}, from the {packet['from']})\n\n{packet['doc']}\n"
        yield "| Field | Type | Meaning |\n|---|---|---|"
        yield from (f"| `{field}` | {kind} | {doc} |" for field, kind, doc in packet["fields"])


def spec(wire: Definition) -> str:
    marker = "<!-- The rest is generated from protocol/wire.toml. -->\n"
    written = (ROOT / "docs/protocol.md").read_text().partition(marker)[0]
    return written + marker + "\n" + "\n".join(spec_tables(wire)) + "\n"


def build_id() -> int:
    sources = sorted(path for path in (ROOT / "firmware/src").rglob("*.*") if path.name != "build_id.h")
    return zlib.crc32(b"".join(path.read_bytes() for path in sources))


def schemas() -> Iterator[tuple[str, str]]:
    import msgspec

    from tactiled.api import messages, requests

    kinds: dict[str, Any] = {**messages.KINDS, "request": requests.AnyRequest, "reply": requests.Reply}
    for name, kind in kinds.items():
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | msgspec.json.schema(kind)
        yield f"protocol/schemas/{name}.json", json.dumps(schema, indent=1, ensure_ascii=False) + "\n"


def generated() -> Iterator[tuple[str, str]]:
    """Paths and their text. Later ones are made from earlier ones, so write each before the next."""
    wire = tomllib.loads((ROOT / "protocol/wire.toml").read_text())
    yield "host/tactiled/wire/packets.py", python_side(wire)
    yield "firmware/src/core/packets.h", cpp_side(wire)
    yield "docs/protocol.md", spec(wire)
    build = f"0x{build_id():08X}"
    notice = "The CRC-32 of the firmware's sources, from `python -m protocol.generate`. Do not edit."
    header = f"// {notice}\n#pragma once\n#include <stdint.h>\n\nconstexpr uint32_t BUILD_ID = {build};\n"
    yield "firmware/src/core/build_id.h", header
    yield "host/tactiled/wire/build_id.py", f'"""{notice}"""\n\nBUILD_ID = {build}\n'
    yield from schemas()


if __name__ == "__main__":
    for relative, text in generated():
        (ROOT / relative).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / relative).write_text(text)
