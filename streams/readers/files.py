"""Files, folders and standard input to chunks of payloads."""

import io
import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from adrwatch.schemas.errors import UserError
from adrwatch.streams.readers.containers import blocks_of, may_hold_posts, unpack
from adrwatch.streams.readers.layouts import entries
from adrwatch.streams.readers.source import DamageError, Problem, ReadOptions, Source

STDIN = Path("-")
_CHUNK_PAYLOADS = 500
_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class Chunk:
    """Payloads from one source: up to a block's worth, or what a slow pipe has now."""

    name: str
    payloads: list[bytes]
    lines: Sequence[int]  # where each payload starts
    position: int  # how much of `input_size` has been read
    argument: Path  # the input that it comes from


def input_files(paths: Sequence[Path]) -> list[tuple[Path, Path]]:
    """Each file that the paths name or hold, with the path that it comes from."""
    for path in paths:
        if path != STDIN and not path.exists():
            raise UserError(f"{path}: no such file or folder; check the path")
    return [(file, path) for path in paths for file in (_walk(path) if path != STDIN and path.is_dir() else [path])]


def input_size(paths: Sequence[Path]) -> int | None:
    """The bytes to read, or None with a pipe among them."""
    sizes = [_size(file) for file, _ in input_files(paths)]
    return None if None in sizes else sum(filter(None, sizes))


def read(paths: Sequence[Path], options: ReadOptions = _DEFAULTS, threads: int = 1) -> Iterator[Chunk | Problem]:
    """Every item of the inputs as a self-contained JSON payload, in order. JSON is passed on as it is, unparsed."""
    position = 0

    class CountedFile(io.FileIO):
        def read(self, size: int | None = -1, /) -> bytes:
            nonlocal position
            data = super().read(size)
            position += len(data)
            return data

    def source(file: Path, argument: Path) -> Source:
        if file == STDIN:
            return Source("standard input", blocks_of(partial(CountedFile, 0, closefd=False)), argument, _size(file))
        size, reopen = _size(file), partial(CountedFile, file)
        return Source(str(file), blocks_of(reopen), argument, size, file.parent, reopen if size else None)

    for found in unpack((source(*file) for file in input_files(paths)), threads):
        if isinstance(found, Problem):
            yield found
            continue
        for batch in _batches(found, options):
            if isinstance(batch, Problem):
                yield batch
            elif batch:
                lines, payloads = zip(*batch, strict=True)
                yield Chunk(found.name, list(payloads), lines, position, found.argument)


def _batches(source: Source, options: ReadOptions) -> Iterator[list[tuple[int, bytes]] | Problem]:
    batch: list[tuple[int, bytes]] = []
    line = 0
    try:
        for entry in entries(source, options):
            if isinstance(entry, Problem):
                yield entry
                continue
            if entry:
                batch.append(entry)
                line = entry[0]
            if not entry or len(batch) == _CHUNK_PAYLOADS:
                yield batch
                batch = []
    except DamageError as error:
        detail = f"{error}; the rest is lost" if line else str(error)
        yield Problem(source.name, line + 1 if line else None, "damaged", detail)
    yield batch


def _walk(folder: Path) -> list[Path]:
    """The files below a folder, by name. Links are followed, but to each folder only once."""
    files, waiting, seen = [], [folder], set()
    while waiting:
        path = waiting.pop()
        if path.is_file():
            files.append(path)
        elif path.is_dir() and path.resolve() not in seen:
            seen.add(path.resolve())
            waiting += sorted(path.iterdir(), reverse=True)
    return [file for file in files if may_hold_posts(file.relative_to(folder).as_posix())]


def _size(file: Path) -> int | None:
    status = os.fstat(0) if file == STDIN else file.stat()
    return status.st_size if stat.S_ISREG(status.st_mode) else None
