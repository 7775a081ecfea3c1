"""One file or archive member, as blocks of bytes, and what goes with reading it."""

import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO

from adrwatch.schemas.errors import UserError
from adrwatch.streams.text import printable

BLOCK = 1 << 20
PACKED = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd")


@dataclass(frozen=True)
class ReadOptions:
    """What a file cannot say for itself. A column is a header's name, or a number in a table with no header."""

    text_column: str | None = None
    id_column: str | None = None
    date_column: str | None = None
    author_column: str | None = None
    day_first: bool | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        try:
            "a".encode(self.encoding)
        except LookupError:
            raise UserError(f"there is no encoding called {self.encoding!r}; try cp1252 or utf-16") from None


@dataclass(frozen=True)
class Problem:
    """Something in a file that could not be read, and where it is."""

    name: str
    line: int | None
    reason: str
    detail: str

    def __str__(self) -> str:
        return printable(f"{self.name}:{self.line}: {self.detail}" if self.line else f"{self.name}: {self.detail}")


class DamageError(Exception):
    """The rest of a source cannot be read."""


@dataclass
class Source:
    name: str
    blocks: Iterator[bytes]  # may raise DamageError
    argument: Path  # the input that it is, or is in
    size: int | None  # as stored; None for a pipe
    folder: Path | zipfile.Path | None = None  # where its neighbours are
    reopen: Callable[[], IO[bytes]] | None = None  # for random access, if the blocks are a file on disk

    @property
    def suffix(self) -> str:
        """The name's ending, past that of any compression."""
        endings = PurePosixPath(self.name.lower()).suffixes
        return next((ending for ending in reversed(endings) if ending not in PACKED), "")

    def peek(self) -> bytes:
        """The first block, or as many of a pipe's as make a line. They can still be read."""
        head = b""
        try:
            for block in self.blocks:
                head += block
                if len(head) >= BLOCK or b"\n" in head.lstrip():
                    break
        except DamageError as error:
            self.blocks = failing(error)
        self.blocks = chain([head], self.blocks)
        return head


def failing(error: DamageError) -> Iterator[bytes]:
    """Blocks that raise the error when their turn comes."""
    yield from ()
    raise error
