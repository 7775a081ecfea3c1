"""Read the ASCII files of a MedDRA release, in which `$` ends each field."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from adrwatch.schemas.errors import UserError

_LARGEST_FILE = 100_000_000  # bytes; a real one has up to about ten million
_CODE, _NAME, _ANY, _FLAG = r"\d+", r"[^$]*[^$\s]", r"[^$]*", "[YN]"
# The leading fields of each file's rows.
_LAYOUTS = {
    "meddra_release.asc": [r"\d[\w.]*", _NAME],  # version, language
    "soc.asc": [_CODE, _NAME],
    "pt.asc": [_CODE, _NAME, _ANY, _CODE],  # the last is the primary organ class
    "llt.asc": [_CODE, _NAME, _CODE, *[_ANY] * 6, _FLAG],  # the preferred term, and at last whether it is current
}
_SAVED_AGAIN = re.compile("[\0\ufffd]|[\xc2\xc3][^\0-\x7f]")  # how UTF-16 and UTF-8 look in MedDRA's encoding
_AS_UNZIPPED = "use the files as they come in MedDRA's zip file"


class PreferredTerm(NamedTuple):
    name: str
    organ_class: str
    organ_class_code: str


class LowestLevelTerm(NamedTuple):
    name: str
    preferred: str
    current: bool


@dataclass(frozen=True)
class Release:
    """Terms by their codes. Each preferred term is a lowest-level term too."""

    version: str
    preferred: dict[str, PreferredTerm]
    lowest: dict[str, LowestLevelTerm]


def read_release(folder: Path) -> Release:
    """`folder` is the release's own, or the `MedAscii` in it."""
    files = _find_files(folder)
    _, (version, language) = next(_rows(files["meddra_release.asc"]))
    if language.lower() != "english":
        raise UserError(f"{folder} holds MedDRA in {language!r}; name the English release, which has the same codes")
    organ_classes = {code: name for _, (code, name) in _rows(files["soc.asc"])}
    preferred, lowest = {}, {}
    for place, (code, name, _, organ_class) in _rows(files["pt.asc"]):
        if organ_class not in organ_classes:
            raise UserError(f"{place}: soc.asc has no organ class {organ_class}; {_AS_UNZIPPED}")
        preferred[code] = PreferredTerm(name, organ_classes[organ_class], organ_class)
    for place, (code, name, parent, *_, current) in _rows(files["llt.asc"]):
        if parent not in preferred:
            raise UserError(f"{place}: pt.asc has no preferred term {parent}; {_AS_UNZIPPED}")
        lowest[code] = LowestLevelTerm(name, parent, current == "Y")
    lowest |= {code: LowestLevelTerm(term.name, code, True) for code, term in preferred.items()}
    return Release(version, preferred, lowest)


def _find_files(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder; unzip the MedDRA release, and name its MedAscii folder")
    paths = [path for depth in ("*", "*/*", "*/*/*") for path in folder.glob(f"{depth}.[aA][sS][cC]")]
    homes = sorted(path.parent for path in paths if path.name.lower() == "llt.asc")
    if len(homes) > 1 and folder not in homes:
        raise UserError(f"{folder} holds several MedDRA releases; name one of them, such as {homes[-1]}")
    home = homes[0] if homes else folder
    files = {path.name.lower(): path for path in paths if path.parent == home}
    if missing := sorted(_LAYOUTS.keys() - files.keys()):
        raise UserError(f"{home} lacks {', '.join(missing)}; name the MedAscii folder of an unzipped MedDRA release")
    return files


def _rows(path: Path) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each row's place and fields. There is at least one."""
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise UserError.of(error, path) from None
    text = content.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")  # MedDRA's "extended ASCII"
    if len(content) > _LARGEST_FILE or not text.strip():
        raise UserError(f"{path} is {'too large' if text.strip() else 'empty'}; {_AS_UNZIPPED}")
    row = re.compile("".join(rf"({field}) ?\$" for field in _LAYOUTS[path.name.lower()]))
    for number, line in enumerate(text.splitlines(), 1):
        place = f"{path}, line {number}"
        if _SAVED_AGAIN.search(line):
            raise UserError(f"{place}: not in the English release's encoding, which is Windows-1252; {_AS_UNZIPPED}")
        if found := row.match(line.lstrip()):
            yield place, found.groups()
        elif line.strip():
            raise UserError(f"{place}: not a row of {path.name} with `$` after each field; {_AS_UNZIPPED}")
