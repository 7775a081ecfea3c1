"""Finds a table's header, and which column holds what."""

import csv
import re
import unicodedata
from dataclasses import dataclass

from adrwatch.streams.readers.dates import shows_day_first
from adrwatch.streams.readers.source import ReadOptions

# Each role's usual names, best first, in lower case and without punctuation.
_NAMES = {
    "text": "fulltext text tweettext rawcontent tweet content body posttext message originaltweet "
    "tweetcontent post comment review tweets",
    "id": "idstr tweetid statusid id postid messageid commentid",
    "date": "createdat tweetcreatedat tweetcreated datetime date timestamp createdutc created postedat datecreated "
    "tweetdate postdate publishdate publishedat createddate createdtime tweettime tweetat time",
    "time": "time",
    "original": "retweetedstatusextendedtweetfulltext retweetedstatusfulltext retweettext",
    "note": "notetweettext extendedtweetfulltext",
    "author": "authorid useridstr userid author screenname userscreenname username authorusername handle user",
    "lang": "lang language tweetlanguage",
    "retweet": "referencedtweetsretweetedid retweetedstatusidstr retweetedstatusid retweetstatusid retweetid "
    "retweettweetid",
    "edits": "edithistorytweetids",
}
_DELIMITERS = ",\t;|"
_TITLE_LINES = 30


@dataclass(frozen=True)
class Header:
    line: int  # 0 for a table that has none
    delimiter: str
    cells: list[str]
    columns: dict[str, int]  # by role
    day_first: bool | None

    @property
    def names(self) -> list[str]:
        return [_plain(cell) for cell in self.cells]


def find_header(head: bytes, options: ReadOptions, must_be_table: bool) -> Header | None:
    """The header in a file's first block; None for plain text. A ValueError says what a table lacks."""
    lines = head.decode(errors="replace").split("\n")
    asked = {
        "text": options.text_column,
        "id": options.id_column,
        "date": options.date_column,
        "author": options.author_column,
    }
    chosen = {role: name for role, name in asked.items() if name}
    rows = [
        (number, delimiter, _cells(line, delimiter))
        for number, line in enumerate(lines[:_TITLE_LINES], 1)
        for delimiter in _DELIMITERS
        if line.strip()
    ]
    if not rows:
        return None
    if chosen.get("text", "").isdecimal() and not any(chosen["text"] in cells for *_, cells in rows[:4]):
        _, delimiter, cells = max(rows[:4], key=lambda row: (row[1] == "\t" and len(row[2]) > 1, len(row[2])))
        number, columns = 0, _columns([str(position + 1) for position in range(len(cells))], chosen)
    else:
        number, delimiter, cells = max(rows, key=lambda row: (len(_columns(row[2], chosen)), -row[0], len(row[2])))
        columns = _columns(cells, chosen)
        is_first = number == rows[0][0]
        if not (must_be_table or "text" in chosen or len(columns) > 1 or (is_first and _stands_alone(cells, columns))):
            return None
    for role in dict.fromkeys(["text", *chosen]):
        if role not in columns:
            names = ", ".join(cell.strip() for cell in cells[:40]) if number and columns else ""
            lacking = f"no column {chosen[role]!r}" if role in chosen else "no column of texts"
            raise ValueError(
                f"{lacking}{f' among {names[:300]}' if names else ''}; "
                f"give --{role}-column its name, or its number if there is no header"
            )
    day_first = options.day_first
    if day_first is None and "date" in columns:
        day_first = _day_first(lines[number:], delimiter, columns["date"], len(cells))
    return Header(number, delimiter, cells, columns, day_first)


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:100_000].replace("\r", "")], delimiter=delimiter, skipinitialspace=True), [])


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name).lower())


def _columns(cells: list[str], chosen: dict[str, str]) -> dict[str, int]:
    names = [_plain(cell) for cell in cells]
    columns = {role: names.index(_plain(name)) for role, name in chosen.items() if _plain(name) in names}
    for role, usual in _NAMES.items():
        found = (names.index(name) for name in usual.split() if name in names)
        column = next((column for column in found if column not in columns.values()), None)
        if role not in chosen and column is not None:
            columns[role] = column
    return columns


def _stands_alone(cells: list[str], columns: dict[str, int]) -> bool:
    """Whether one known name makes a header: its neighbours must be names too, not the rest of a sentence."""
    return (
        bool(columns) and all(re.fullmatch(r"[\w.]*", cell) for cell in cells) and ("text" in columns or len(cells) > 1)
    )


def _day_first(lines: list[str], delimiter: str, column: int, width: int) -> bool | None:
    """What the first date that can be read only one way shows."""
    rows = csv.reader((line[:100_000].replace("\r", "") for line in lines), delimiter=delimiter)
    try:
        shown = (shows_day_first(row[column]) for row in rows if column < len(row) <= width)
        return next((order for order in shown if order is not None), None)
    except csv.Error:
        return None
