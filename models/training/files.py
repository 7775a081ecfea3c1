"""The lines and table rows of a training file, which may be gzipped."""

import csv
import gzip
import hashlib
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from adrwatch.models.bundle import Source
from adrwatch.schemas.errors import UserError

LONGEST_LINE = 1_000_000  # characters
TITLE_LINES = 30  # may stand above a header
DELIMITERS = "\t,;|"
_UNDECODED = re.compile("[\udc80-\udcff\0]")
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"(?:[^"\t]|"")*+"(?![^\t\n])')  # a tab in it would be a swallowed row's

Line = tuple[int, str]
Cells = tuple[int, list[str]]


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedIOBase]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError(f"{path} is a damaged gzip file; fetch it again") from None
    except OSError as error:
        raise UserError.of(error, path) from None


def lines(path: Path) -> Iterator[Line]:
    """Numbered from 1, and without their ends."""
    with opened(path) as file, io.TextIOWrapper(file, "utf-8", "surrogateescape") as text:  # type: ignore[type-var]
        for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE + 1), ""), 1):
            if _UNDECODED.search(line):
                raise UserError(f"{path}, line {number}: not UTF-8 text; save the file as UTF-8 CSV or text")
            if len(line) > LONGEST_LINE:
                raise UserError(f"{path}, line {number}: longer than {LONGEST_LINE:,} characters; write a row a line")
            yield number, line.removeprefix("\ufeff").removesuffix("\n")


def source(path: Path, rows: int) -> Source:
    with path.open("rb") as file:
        return Source(path.name, rows, hashlib.file_digest(file, "sha256").hexdigest())


def plain(name: str) -> str:
    """A column's name in lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def table(path: Path, numbered: Sequence[Line], delimiter: str) -> list[Cells]:
    """The rows that are not empty. With tabs, quotes are text, unless the whole file shows that they are CSV's."""
    if delimiter != "\t" or _written_as_csv("\n".join(line for _, line in numbered)):
        rows = _quoted(path, numbered, delimiter)
    else:
        rows = [(number, line.split("\t")) for number, line in numbered]
    return [(number, cells) for number, cells in rows if "".join(cells).strip()]


def _written_as_csv(text: str) -> bool:
    """No quote stands outside a quoted cell, and these are more than some tweets that are quotations."""
    telling = '\n"' in f"\n{text}" or any('""' in cell or "\n" in cell for cell in _QUOTED_CELL.findall(text))
    return telling and '"' not in _QUOTED_CELL.sub("", text)


def _quoted(path: Path, numbered: Sequence[Line], delimiter: str) -> list[Cells]:
    ended = (f"{line}\n" for _, line in numbered)
    reader = csv.reader(ended, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
    rows, start = [], 0
    try:
        for cells in reader:
            rows.append((numbered[start][0], cells))
            start = reader.line_num
    except csv.Error as error:
        raise UserError(f"{path}, line {numbered[start][0]}: {error}; check this row's quotes") from None
    return rows


def headers(numbered: Sequence[Line]) -> Iterator[tuple[int, str, list[str]]]:
    """Each way to read one of the first lines as a header: its place, a delimiter, and the plain names."""
    for place, (_, line) in enumerate(numbered[:TITLE_LINES]):
        for delimiter in DELIMITERS:
            yield place, delimiter, list(map(plain, next(csv.reader([line[:10_000]], delimiter=delimiter), [])))
