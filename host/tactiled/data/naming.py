"""Labels and groups from the names of files and folders."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from tactiled.data.options import DataOptions
from tactiled.data.sources import Source
from tactiled.errors import DataError

_SERIAL_NUMBER = re.compile(r"[\s_.-]*(\(\d+\)|\d+)$")
_SPLIT_NAMES = {"train", "training", "test", "testing", "val", "valid", "validation"}


@dataclass(frozen=True)
class Named:
    label: str | None = None
    group: str | None = None


def clean_label(text: str) -> str:
    """The same name typed on two keyboards, or with a stray space, is one class."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def label_key(label: str) -> str:
    """Equal for two spellings of one name. Single letters keep their case, as they may be the objects."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".") if len(label) > 1 else label


def names_a_column(choice: str | None) -> bool:
    return choice is not None and choice not in ("folder", "file", "none") and "{" not in choice


def name_sources(sources: Sequence[Source], options: DataOptions) -> tuple[list[Named], str]:
    """What each file's name says, and what to tell someone who needs labels where it says nothing."""
    advice = ""
    if options.label_from is None:
        labels, advice = _guess_labels(sources)
    else:
        labels = [_field(source, options.label_from, "label") for source in sources]
    group_from = options.group_from
    if group_from is None and "{group}" in (options.label_from or ""):
        group_from = options.label_from
    groups = [group_from and _field(source, group_from, "group") for source in sources]
    named = [Named(label and clean_label(label), group) for label, group in zip(labels, groups, strict=True)]
    return named, advice


def _field(source: Source, choice: str, field: str) -> str | None:
    if choice == "folder":
        return _folder_name(source)
    if choice == "file":
        return source.stem
    if "{" not in choice:
        return None
    if choice.count("{" + field + "}") != 1 or choice.count("{group}") > 1 or choice.count("{label}") > 1:
        raise DataError(f"the pattern {choice!r} must hold {{{field}}} once, as in '{{group}}_{{label}}_*'.")
    pieces = {"{label}": "(?P<label>[^/]+?)", "{group}": "(?P<group>[^/]+?)", "*": "[^/]*"}
    parts = re.split(r"(\{label\}|\{group\}|\*)", choice)
    pattern = "".join(pieces.get(part) or re.escape(part) for part in parts)
    path = "/".join(f"{source.folder}/{source.stem}".split("/")[-choice.count("/") - 1 :])
    match = re.fullmatch(pattern, path) or re.fullmatch(pattern, path + source.suffix)
    if not match:
        raise DataError(
            f"{source.name}: its name does not fit the pattern {choice!r}. Correct --{field}-from."
        )
    return match[field]


def _folder_name(source: Source) -> str:
    return source.folder.rpartition("/")[2].removesuffix(".zip")


def _guess_labels(sources: Sequence[Source]) -> tuple[Sequence[str | None], str]:
    files = [source for source in sources if source.kind != "recording"]
    nothing = [None] * len(sources)
    folders = {_folder_name(source) for source in files}
    stems = {_without_serial(source) for source in files}
    by_folder = len(folders) > 1 and not {name.lower() for name in folders} <= _SPLIT_NAMES
    by_stem = len(stems) > 1 and "" not in stems and not {name.lower() for name in stems} <= _SPLIT_NAMES
    if by_folder:
        pairs = {(_folder_name(source), _without_serial(source)) for source in files}
        if by_stem and len(pairs) == len(folders) * len(stems):
            return nothing, (
                "its folders or its file names could be the labels. "
                "Pass --label-from folder, or a pattern such as --label-from '{group}/{label}_*'."
            )
        return [_folder_name(source) for source in sources], ""
    if by_stem:
        if not _several_fields_vary(stems):
            return [_without_serial(source) for source in sources], ""
        fields = re.split(r"([\s_-]+)", files[0].stem)
        example = "".join(part if odd % 2 else "*" for odd, part in enumerate(fields))
        return nothing, (
            f"several parts of a name such as {files[0].stem} could be the label. Say which, as in "
            f"--label-from '{example.replace('*', '{group}', 1).replace('*', '{label}', 1)}'."
        )
    return nothing, "name its source with --label-from: a column, an array, 'folder' or 'file'."


def _without_serial(source: Source) -> str:
    return _SERIAL_NUMBER.sub("", source.stem)


def _several_fields_vary(stems: set[str]) -> bool:
    """True for ann_1, ann_2, bob_1, bob_2; false for cable, cable_pipe, allen_key."""
    fields = [re.split(r"[\s_-]+", stem) for stem in stems]
    if len({len(row) for row in fields}) > 1:
        return False
    return sum(1 < len(set(column)) < len(stems) for column in zip(*fields, strict=True)) > 1
