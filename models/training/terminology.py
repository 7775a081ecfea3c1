"""What the open tables and our own lay phrases tell of MedDRA's terms."""

import csv
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from adrwatch.models.training.corpus import CodedSpan
from adrwatch.schemas.errors import UserError

LAY_PHRASES = Path(__file__).parent / "data" / "lay_phrases.txt"


class Terminology:
    """`names` names codes, `preferred` rolls them up, and `synonyms` gives the term of a name or a lay phrase."""

    def __init__(self, open_names: Path, tweeted: Collection[str], spans: Sequence[CodedSpan]) -> None:
        table = _read_table(open_names)
        # Later entries win, and TAC 2017 has MedDRA's own spelling.
        named = [(span.code, span.term) for span in spans]
        named += [(row["code"], row["name"]) for row in sorted(table, key=lambda row: row["source"] == "tac2017")]
        named = [(code, name.removesuffix(" - Other, specify")) for code, name in named]
        self.names = {code: name[:1].upper() + name[1:] for code, name in named}
        self.preferred = {
            row["code"]: row["pt_code"] or row["code"] for row in table if row["pt_code"] or row["level"] == "PT"
        }
        self.preferred |= {code: code for code in tweeted}
        self.synonyms = {name.lower(): self.preferred[code] for code, name in named if code in self.preferred}

        # A heading is a preferred term, even where the tables do not give its level.
        codes = {name.lower(): code for code, name in named} | self.synonyms | {code: code for code in tweeted}
        for heading, phrases in _read_lay_phrases():
            if code := codes.get(heading):
                self.preferred[code] = code
                for phrase in phrases if heading == code else [heading, *phrases]:
                    self.synonyms.setdefault(phrase, code)

    def of_concept(self, name: str) -> str | None:
        return self.synonyms.get(name.lower().removesuffix(" (finding)"))

    def of_span(self, span: CodedSpan) -> str | None:
        return self.preferred.get(span.code) or self.of_concept(span.term)


def _read_lay_phrases() -> Iterator[tuple[str, list[str]]]:
    for line in LAY_PHRASES.read_text("utf-8").lower().splitlines():
        if not line.startswith("#"):
            heading, phrases = line.split(": ")
            yield heading, phrases.split(" | ")


def _read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as lines:
        table = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        if missing := {"code", "name", "level", "pt_code", "source"} - {*(table.fieldnames or ())}:
            raise UserError(f"{path}, line 1: the tab-separated header lacks {', '.join(sorted(missing))}")
        return list(table)
