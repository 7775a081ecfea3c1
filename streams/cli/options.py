"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="Files, archives or folders, in any known format; - is standard input."),
]
Secret = Annotated[
    str | None,
    typer.Option(
        envvar="ADRWATCH_SECRET",
        help="Keys the authors' pseudonyms. By default a random one is made once, and kept in your state folder.",
    ),
]
KeepAll = Annotated[
    bool,
    typer.Option("--all", envvar="ADRWATCH_ALL", help="Write a record for every post, not only those on medicines."),
]
AggregateOnly = Annotated[
    bool,
    typer.Option(
        "--aggregate-only", envvar="ADRWATCH_AGGREGATE_ONLY", help="Publish and store no text or id, only keyed hashes."
    ),
]
