"""Read a corpus folder of JSON Lines files into training examples."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import msgspec

from adrwatch.models.bundle import Source
from adrwatch.models.training.files import lines, source
from adrwatch.schemas.errors import UserError

Span = tuple[int, int]
Row = TypeVar("Row")


@dataclass(frozen=True)
class Example:
    """A text with what is known of it: a class index for some tasks, and all the spans of some kinds."""

    text: str
    classes: Mapping[str, int] = field(default_factory=dict)
    spans: Mapping[str, list[Span]] = field(default_factory=dict)


class Text(msgspec.Struct):
    text: str


class Labelled(Text):
    label: int
    drugs: str = ""  # the names in the text, with ";" between


class Coded(Text):
    code: str


class CodedSpan(Coded):
    start: int
    end: int
    term: str


class Spanned(Text):
    spans: list[CodedSpan]


class Review(Text):
    drug: str
    reactions: list[str]
    indications: list[str]


class Concept(Text):
    concept: str


class Corpus:
    """A folder of `NAME.jsonl` files. `sources` lists what has been read from it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sources: dict[str, Source] = {}

    def rows(self, name: str, shape: type[Row]) -> list[Row]:
        path = self.folder / f"{name}.jsonl"
        if not path.is_file():
            raise UserError(f"{path} is missing; docs/models.md lists the files of a corpus folder")
        decoder, rows = msgspec.json.Decoder(shape), []
        for number, line in lines(path):
            try:
                rows += [decoder.decode(line)] if line.strip() else []
            except ValueError as error:
                raise UserError(f"{path}, line {number}: {error}") from None
        self.sources[name] = source(path, len(rows))
        return rows

    def texts(self, *names: str) -> list[str]:
        return [row.text for name in names for row in self.rows(name, Text)]

    def drug_tweets(self) -> list[str]:
        """Tweets that were collected by searching for drug names."""
        return self.texts("adr.train", "intake.train", "drug-tweets.unlabelled")

    def everyday_tweets(self) -> list[str]:
        """Tweets that were not. About one in 500 mentions a medicine all the same."""
        return self.texts("general.unlabelled", "timelines.unlabelled")
