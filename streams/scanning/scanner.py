"""Chunks of payloads through every stage, in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from adrwatch.models import Models
from adrwatch.schemas import Record
from adrwatch.streams.mark import is_marked
from adrwatch.streams.pseudonyms import Pseudonyms
from adrwatch.streams.readers import Chunk, Problem, ReadOptions, input_size, read
from adrwatch.streams.stages.classify import classify
from adrwatch.streams.stages.conceal import conceal
from adrwatch.streams.stages.normalize import normalize
from adrwatch.streams.stages.preprocess import Preprocessed, preprocess
from adrwatch.streams.threads import map_ahead, usable_cores


@dataclass(frozen=True)
class Scanned:
    """What came of one chunk."""

    chunk: Chunk
    found: Preprocessed
    records: list[Record]  # every one that was built, in the posts' order
    wanted: list[Record]  # those to write

    @property
    def problems(self) -> list[Problem]:
        name, lines = self.chunk.name, self.chunk.lines
        return [Problem(name, lines[bad.index], bad.reason, bad.detail) for bad in self.found.unreadable]

    @property
    def readable(self) -> bool:
        return bool(self.found.posts or self.found.deletions or self.found.skipped)


@dataclass(frozen=True)
class Scanner:
    models: Models
    pseudonyms: Pseudonyms
    keep_all: bool = False
    aggregate_only: bool = False
    count_traffic: bool = False

    def files(self, paths: Sequence[Path], options: ReadOptions, threads: int | None) -> Iterator[Scanned | Problem]:
        """By default on several cores. A pipe gets one thread, since reading ahead would hold back what has come."""
        _ = self.models.gate  # a bad drug list fails now, not when a pipe sends its first post
        cores = usable_cores()
        spare = 2 if cores > 1 else 0  # they keep the cores busy while others wait for the interpreter's lock
        threads = 1 if input_size(paths) is None else threads or cores + spare
        chunks = read(paths, options, threads)
        return map_ahead(lambda chunk: chunk if isinstance(chunk, Problem) else self.chunk(chunk), chunks, threads)

    def chunk(self, chunk: Chunk) -> Scanned:
        found = preprocess(
            chunk.payloads,
            "replay",
            self.models,
            self.pseudonyms,
            keep_all=self.keep_all,
            aggregate_only=self.aggregate_only or any(map(is_marked, chunk.payloads)),
            count_traffic=self.count_traffic,
        )
        records = normalize(classify(found.candidates, self.models), self.models) if found.candidates else []
        if found.passed_over:
            classified = iter(records)
            records = [found.passed_over.get(position) or next(classified) for position in range(found.posts)]
        records = [conceal(record, self.pseudonyms.digest) for record in records]
        return Scanned(chunk, found, records, [record for record in records if self.keep_all or record.relevant])
