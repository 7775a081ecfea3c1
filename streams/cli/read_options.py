"""Options of the commands that read files of posts."""

from typing import TYPE_CHECKING, Annotated

import typer

from adrwatch.streams.cli.groups import option_group

if TYPE_CHECKING:
    from adrwatch.streams.readers import ReadOptions

TextColumn = Annotated[
    str | None, typer.Option(envvar="ADRWATCH_TEXT_COLUMN", metavar="NAME", help="A table's column of post texts.")
]
IdColumn = Annotated[
    str | None, typer.Option(envvar="ADRWATCH_ID_COLUMN", metavar="NAME", help="A table's column of post ids.")
]
DateColumn = Annotated[
    str | None, typer.Option(envvar="ADRWATCH_DATE_COLUMN", metavar="NAME", help="A table's column of dates.")
]
AuthorColumn = Annotated[
    str | None, typer.Option(envvar="ADRWATCH_AUTHOR_COLUMN", metavar="NAME", help="A table's column of authors.")
]
DayFirst = Annotated[
    bool | None,
    typer.Option(
        "--day-first/--month-first", envvar="ADRWATCH_DAY_FIRST", help="How to read a table's dates like 01/02/2024."
    ),
]
Encoding = Annotated[
    str, typer.Option(envvar="ADRWATCH_ENCODING", metavar="NAME", help="The files' encoding, such as cp1252 or utf-16.")
]


def _layout(
    *,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    date_column: DateColumn = None,
    author_column: AuthorColumn = None,
    day_first: DayFirst = None,
    encoding: Encoding = "utf-8",
) -> "ReadOptions":
    from adrwatch.streams.readers import ReadOptions

    return ReadOptions(text_column, id_column, date_column, author_column, day_first, encoding)


with_layout = option_group("layout", _layout)
