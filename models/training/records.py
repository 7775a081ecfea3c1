"""Find the text and the label in each row of JSON Lines, an SMM4H TSV file or a CSV file."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from adrwatch.models.training.files import DELIMITERS, Cells, Line, headers, lines, plain, table
from adrwatch.schemas.errors import UserError

Record = dict[str, Any]  # by role
Names = Mapping[str, Sequence[str]]  # the plain names that each role goes by, best first


@dataclass(frozen=True)
class Columns:
    """The user's choice: a name, or a number from 1 in a table without a header."""

    text: str | None = None
    label: str | None = None


def records(
    path: Path, usual: Names, chosen: Columns, is_label: Callable[[str], bool]
) -> Iterator[tuple[int, Record | str]]:
    """Each row's line number, with its fields or with what is wrong with it."""
    names = {**usual, **{role: [plain(name)] for role, name in vars(chosen).items() if name}}
    numbered = list(lines(path))
    start = next((line.lstrip() for _, line in numbered if line.strip() and not line.startswith(("#", "//"))), "")
    if not start:
        raise UserError(f"{path} is empty")
    if (start.startswith("[") and start[1:].lstrip()[:1] in ("{", "")) or start.strip() == "{":
        raise UserError(f"{path} is not JSON Lines; write each row as one object on a line of its own")
    if start.startswith("{"):
        return ((number, _json_record(line, names)) for number, line in numbered if line.strip())
    rows, columns, width = _with_header(path, numbered, names, chosen) or _bare(path, numbered, names, chosen, is_label)
    return ((number, _table_record(cells, columns, width)) for number, cells in rows)


def _places(found: Sequence[str], names: Names) -> dict[str, int]:
    best = {role: next((name for name in wanted if name in found), None) for role, wanted in names.items()}
    return {role: found.index(name) for role, name in best.items() if name}


def _json_record(line: str, names: Names) -> Record | str:
    try:
        fields = msgspec.json.decode(line, type=dict[str, Any])
    except (ValueError, RecursionError) as error:
        return f"not a JSON object ({error})"
    values = list(fields.values())
    return {role: values[place] for role, place in _places(list(map(plain, fields)), names).items()}


def _table_record(cells: list[str], columns: Mapping[str, int], width: int) -> Record | str:
    if "".join(cells[width:]).strip():
        return f"{len(cells)} cells where the table has {width}; a text that holds the separator needs quotes"
    return {role: cells[place] if place < len(cells) else "" for role, place in columns.items()}


Table = tuple[list[Cells], dict[str, int], int]


def _with_header(path: Path, numbered: Sequence[Line], names: Names, chosen: Columns) -> Table | None:
    if any(name and name.isdecimal() for name in vars(chosen).values()):
        return None
    place, delimiter, header = max(headers(numbered), key=lambda way: (len(_places(way[2], names)), len(way[2])))
    columns = _places(header, names)
    for role, name in vars(chosen).items():
        if role in names and role not in columns and (columns or name):
            lacking = repr(name) if name else f"of {role}s"
            raise UserError(f"{path}, line {numbered[place][0]}: no column {lacking}; give --{role}-column its name")
        if role in columns and header.count(header[columns[role]]) > 1:
            raise UserError(f"{path}, line {numbered[place][0]}: two columns are named {header[columns[role]]}")
    if not columns:
        return None
    (_, titles), *rows = table(path, numbered[place:], delimiter)
    width = max(n for n, title in enumerate(titles, 1) if title.strip())
    return [row for row in rows if row[1] != titles], columns, width


def _bare(
    path: Path, numbered: Sequence[Line], names: Names, chosen: Columns, is_label: Callable[[str], bool]
) -> Table:
    """As SMM4H 2017's files are: the texts are the wordiest column, and the labels the only one that could be.

    Unlabelled posts may also come one a line.
    """
    if "label" not in names and not all("\t" in line for _, line in numbered if line.strip()):
        return [(number, [line]) for number, line in numbered if line.strip()], {"text": 0}, 1
    delimiter = max(DELIMITERS, key=lambda mark: sum(mark in line for _, line in numbered))
    rows = table(path, numbered, delimiter) or [(1, [""])]
    width = sorted(len(cells) for _, cells in rows)[len(rows) // 2]
    sample = list(zip(*(cells for _, cells in rows if len(cells) == width), strict=True))
    words = [len(re.findall(r"[^\W\d_]+", " ".join(column))) for column in sample]
    found = {
        "text": [words.index(max(words))] if any(words) else [],
        "label": [n for n, column in enumerate(sample) if sum(map(is_label, column)) > len(column) / 2],
    }
    for role, name in vars(chosen).items():
        if name:
            found[role] = [int(name) - 1] if name.isdecimal() and 1 <= int(name) <= width else []
        if role in names and len(found[role]) != 1:
            raise UserError(
                f"{path}: cannot tell which column holds the {role}s; "
                "give --text-column and --label-column their names, or their numbers if there is no header"
            )
    return rows, {role: places[0] for role, places in found.items() if role in names}, width
