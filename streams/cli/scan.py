"""`adrwatch scan`."""

import os
import stat
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adrwatch.schemas.errors import UserError
from adrwatch.streams.cli import options
from adrwatch.streams.cli.model_options import ModelOptions, with_models
from adrwatch.streams.cli.read_options import with_layout

if TYPE_CHECKING:
    from adrwatch.streams.readers import ReadOptions

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", envvar="ADRWATCH_OUTPUT", metavar="FILE", help="Write the records here."),
]
Store = Annotated[
    Path | None,
    typer.Option(envvar="ADRWATCH_STORE", metavar="DB", help="Also keep them here, for `signals` and `report`."),
]
Threads = Annotated[
    int | None,
    typer.Option(envvar="ADRWATCH_THREADS", min=1, max=256, metavar="N", help="By default enough for up to 4 cores."),
]


@with_layout
@with_models
def scan(
    files: options.Files,
    *,
    output: Output = None,
    keep_all: options.KeepAll = False,
    store: Store = None,
    aggregate_only: options.AggregateOnly = False,
    model_options: ModelOptions,
    secret: options.Secret = None,
    threads: Threads = None,
    layout: "ReadOptions",
) -> None:
    """Find medicines and adverse reactions in files of posts, with no broker.

    Writes a line of JSON for each post that mentions a medicine or reports a reaction, then a summary.
    """
    from adrwatch.streams.pseudonyms import Pseudonyms
    from adrwatch.streams.readers.files import STDIN, input_files
    from adrwatch.streams.scanning.command import run_scan
    from adrwatch.streams.scanning.scanner import Scanner

    output = None if output == STDIN else output
    read_files = [0 if file == STDIN else file for file, _ in input_files(files)]
    models = model_options.models()
    _refuse_overwriting([*read_files, *model_options.files()], output, store)
    scanner = Scanner(models, Pseudonyms(secret), keep_all, aggregate_only, count_traffic=bool(store))
    sys.setswitchinterval(0.0002)  # a thread back from inference would wait 5 ms for the interpreter, each time
    run_scan(scanner, files, layout, output, store, threads)


def _refuse_overwriting(inputs: list[Path | int], output: Path | None, store: Path | None) -> None:
    taken = {_identity(file) for file in inputs} - {None}
    for target in (store, output or 1):
        if target and (identity := _identity(target)):
            if identity in taken:
                name = "the output" if target == 1 else target
                raise UserError(f"{name} is also an input or the store; write to another file, outside the inputs")
            taken.add(identity)


def _identity(file: Path | int) -> object:
    """The same for every name of one file; None for a pipe or a terminal."""
    if isinstance(file, Path) and not file.exists():
        return file.resolve()
    status = os.fstat(file) if isinstance(file, int) else file.stat()
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
