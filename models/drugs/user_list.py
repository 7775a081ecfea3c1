"""Read a user's own list of drug names."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

from adrwatch.models.drugs.lexicon import Entry, name_key
from adrwatch.schemas.errors import UserError

_NAME_HEADER = re.compile(
    r"((drug|brand|product|trade|medicine|medication) ?)?names?|(drug|brand|product|medicine|medication|term)s?"
)
_INGREDIENT_HEADER = re.compile(r"(active )?(ingredient|substance)s?( ?\d+)?|generic( name)?")
_BETWEEN_INGREDIENTS = re.compile(r"[+,;/]| and ")


def read_user_list(path: Path, known: Mapping[str, Entry]) -> dict[str, Entry]:
    """A name a line, optionally followed by its ingredients, in more columns or joined by "+".

    A name without ingredients keeps those that the dictionary knows for it, or else stands for itself.
    """

    def ingredients_of(name: str) -> tuple[str, ...]:
        entry = known.get(name_key(name))
        return entry.ingredients if entry and entry.kind in ("common", "rare") else (" ".join(name.lower().split()),)

    entries = {}
    for line, name, cells in _names(list(_rows(path))):
        if not name_key(name):
            raise UserError(f"{path}, line {line}: {name!r} has no letter or digit to look for")
        named = [part for cell in cells for part in _BETWEEN_INGREDIENTS.split(cell) if part.strip()] or [name]
        ingredients = tuple(dict.fromkeys(found for part in named for found in ingredients_of(part)))
        usual = known.get(name_key(name))
        if usual and usual.kind == "common" and set(usual.ingredients).isdisjoint(ingredients):
            raise UserError(
                f"{path}, line {line}: {name} is {' + '.join(usual.ingredients)}, not {' + '.join(ingredients)}; "
                "write one name a line, followed only by its ingredients"
            )
        entries[name_key(name)] = Entry("own", ingredients)
    if not entries:
        raise UserError(f"{path} holds no drug name; write one a line")
    return entries


def _names(rows: list[tuple[int, list[str]]]) -> Iterator[tuple[int, str, list[str]]]:
    """Each name with its cells of ingredients. A header, if there is one, says which columns hold which."""
    for place, (_, titles) in enumerate(rows):
        names, ingredients = (
            {n for n, title in enumerate(titles) if header.fullmatch(name_key(title))}
            for header in (_NAME_HEADER, _INGREDIENT_HEADER)
        )
        # A title may stand above a table's header, but a plain list can have a header only on its first line.
        if (names or ingredients) and (place == 0 or sum(map(bool, titles)) > 1):
            for line, cells in rows[place + 1 :]:
                named = [cell for n, cell in enumerate(cells) if cell and n in names]
                made_of = [cell for n, cell in enumerate(cells) if cell and (n in ingredients or n >= len(titles))]
                yield from ((line, name, made_of) for name in named or made_of if cells != titles)
            return
    for line, cells in rows:
        name, *made_of = filter(None, cells)
        yield line, name, made_of


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The cells of each line that is neither empty nor a comment."""
    try:
        text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError.of(error, path) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line}: not UTF-8; save the list as UTF-8 text or CSV") from None
    text = re.sub(r"(?m)^(#|#.* .*|sep=.)$", "", text)
    separator = max("\t;|,", key=lambda mark: sum(mark in line for line in re.sub(r'"[^"]*"', "", text).splitlines()))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        yield from ((reader.line_num, cells) for row in reader if any(cells := [cell.strip() for cell in row]))
    except csv.Error as error:
        raise UserError(f"{path}, line {reader.line_num}: {error}; check its quotes") from None
