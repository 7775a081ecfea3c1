"""The `adrwatch` command. One module a command; each imports heavy things inside it, so that --help is quick."""

import sys
from typing import Annotated

import typer

from adrwatch.schemas.errors import UserError
from adrwatch.streams.cli import (
    dead_letters,
    doctor,
    evaluate,
    export,
    forget,
    ingest,
    normalize,
    replay,
    report,
    scan,
    signals,
    train,
    worker,
)

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command(epilog="Example: adrwatch scan tweets.jsonl.gz -o records.jsonl")(scan.scan)
app.command(epilog='Example: adrwatch normalize "can\'t sleep" "head is pounding"')(normalize.normalize)
app.command(epilog="Example: adrwatch worker --broker 127.0.0.1:9092")(worker.worker)
app.command(epilog="Example: adrwatch replay tweets.jsonl.gz --rate 500 --wait")(replay.replay)
app.add_typer(ingest.app, name="ingest", epilog="Example: adrwatch ingest bluesky --stdout | adrwatch scan -")
app.command(epilog="Example: adrwatch signals --store adrwatch.db --drug zoloft")(signals.signals)
app.command(epilog="Example: adrwatch report --store adrwatch.db -o report.html")(report.report)
app.command(epilog="Example: adrwatch export --store adrwatch.db --reaction insomnia -o posts.csv")(export.export)
app.command(epilog="Example: adrwatch forget --store adrwatch.db twitter:1763350000000000042")(forget.forget)
app.command(epilog="Example: adrwatch dead-letters --redrive")(dead_letters.dead_letters)
app.command(epilog="Example: adrwatch doctor --store adrwatch.db")(doctor.doctor)
app.command(epilog="Example: adrwatch train uknlp-linear --task adr --data train.csv -o runs/mine")(train.train)
app.command(epilog="Example: adrwatch evaluate runs/mine --task adr --data test.csv")(evaluate.evaluate)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("adrwatch", version("adrwatch"))
        raise typer.Exit


@app.callback(epilog="Example: adrwatch scan examples/posts.jsonl")
def _adrwatch(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find adverse drug reactions in social-media posts, and code them to MedDRA."""


def main() -> None:
    """Run the command. Typer itself ends quietly on Ctrl-C and on a closed pipe."""
    try:
        app()
    except UserError as error:
        sys.exit(f"adrwatch: {error}")
    except OSError as error:
        sys.exit(f"adrwatch: {error.filename}: {error.strerror}" if error.filename else f"adrwatch: {error}")
