"""What adrwatch is meant to reach."""

from typing import NamedTuple

from benchmarks.speed.figures import CPU, MEMORY, P99, RATE, SECONDS


class Target(NamedTuple):
    """A bound on one contender's figure, or on its ratio to another's: from below for a rate, else from above."""

    row: str
    work: str
    ours: str
    against: str | None
    figure: str
    bound: float


_KAFKA, _BARE = "a firehose through Kafka", "the same, without networks"

TARGETS = [
    Target("torch", _KAFKA, "worker", "Quix Streams, plain torch", RATE, 3),
    Target("quix", _KAFKA, "worker", "Quix Streams, our models", RATE, 1),
    Target("plumbing", _BARE, "worker, no networks", "Quix Streams, no networks", RATE, 2),
    Target("faust", _BARE, "worker, no networks", "ordinary Faust, no networks", RATE, 8),
    Target("scan", "a firehose from a file", "scan", "orjson.loads alone", CPU, 5),
    Target("drugs", "only drug tweets", "scan, drug tweets", "bert-base, one head", RATE, 25),
    Target("normalize", "distinct phrases", "normalize", "char-lstm in torch", RATE, 3),
    Target("cores", "one file on two cores", "scan, two cores", "scan", RATE, 1.8),
    Target("cores", "a tar of bz2 files on two cores", "scan of a tar, two cores", "scan of a tar", RATE, 1.8),
    Target("replay", "a firehose into Kafka", "replay", "worker", RATE, 2),
    Target("latency", "raw to enriched, at 5,700 posts a second", "worker, paced", None, P99, 250),
    Target("start", "start-up", "scan of one post", None, SECONDS, 1.5),
    Target("start", "start-up", "--help", None, SECONDS, 0.3),
    Target("memory", "memory", "worker", None, MEMORY, 500),
    Target("memory", "memory at ten times the input", "worker, ten copies", "worker", MEMORY, 1.1),
]
