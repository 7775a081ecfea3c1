"""`adrwatch replay`."""

from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import TYPE_CHECKING, Annotated

import typer

from adrwatch.schemas.errors import UserError
from adrwatch.streams.cli import options
from adrwatch.streams.cli.kafka_options import with_cluster
from adrwatch.streams.cli.read_options import with_layout
from adrwatch.streams.kafka.cluster import Cluster

if TYPE_CHECKING:
    from adrwatch.streams.readers import ReadOptions

Rate = Annotated[
    float | None, typer.Option(envvar="ADRWATCH_RATE", metavar="N", help="Send at most N messages a second.")
]
Speed = Annotated[
    float | None,
    typer.Option(envvar="ADRWATCH_SPEED", metavar="X", help="Keep the posts' own timing, X times as fast."),
]
Since = Annotated[
    str | None,
    typer.Option(envvar="ADRWATCH_SINCE", metavar="WHEN", help="From this UTC day or ISO time on, as in 2024-03-01."),
]
Until = Annotated[
    str | None,
    typer.Option(envvar="ADRWATCH_UNTIL", metavar="WHEN", help="To the end of this UTC day, or before this ISO time."),
]
Wait = Annotated[
    bool, typer.Option("--wait", envvar="ADRWATCH_WAIT", help="Return only when the workers have handled it all.")
]
Restart = Annotated[
    bool, typer.Option("--restart", envvar="ADRWATCH_RESTART", help="Start over, and do not resume an unfinished run.")
]


@with_cluster
@with_layout
def replay(
    files: options.Files,
    *,
    cluster: Cluster,
    rate: Rate = None,
    speed: Speed = None,
    since: Since = None,
    until: Until = None,
    wait: Wait = False,
    restart: Restart = False,
    aggregate_only: options.AggregateOnly = False,
    layout: "ReadOptions",
) -> None:
    """Send files of posts to the raw topic, for the workers. If it is interrupted, the same command resumes."""
    from adrwatch.streams.kafka.replay.command import run_replay, wait_for_workers
    from adrwatch.streams.kafka.replay.pace import Pace

    if not all(number is None or number >= 0.001 for number in (rate, speed)):
        raise UserError("--rate and --speed take a number of at least 0.001. Leave them out to go at full speed.")
    pace = Pace(rate, speed, _moment(since), _moment(until, end_of_day=True))
    if pace.since and pace.until and pace.since >= pace.until:
        raise UserError("--since must come before --until.")
    run_replay(cluster, files, layout, pace, aggregate_only=aggregate_only, restart=restart)
    if wait:
        wait_for_workers(cluster)


def _moment(text: str | None, *, end_of_day: bool = False) -> datetime | None:
    if text is None:
        return None
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), time.max if end_of_day else time.min, UTC)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise UserError(f"{text!r} is no day or time: write 2024-03-01 or 2024-03-01T08:15.") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
