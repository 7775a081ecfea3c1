"""All that is timed. Each contender is a function from the bench to its figures."""

import json
import statistics
from functools import partial

from benchmarks.speed import FIREHOSE_RATE
from benchmarks.speed.figures import MEDIAN, P99, SECONDS, throughput
from tests.broker import COMMAND
from tests.kafka.posts import by_key


def past_start_up(bench, posts, command, source, *options, **how):
    """A command's figures, less those of the same command on one post."""
    start_wall, start_cpu, _ = bench.command(command, bench.one_post, *options, **how)
    wall, cpu, peak = bench.command(command, source, *options, **how)
    return throughput(posts, wall - start_wall, cpu - start_cpu, peak)


def scan(bench, source, posts, cores=1):
    return past_start_up(bench, posts, "scan", source, "-o", bench.output_of(source), cores=cores)


def replay(bench):
    return past_start_up(bench, bench.posts, "replay", bench.firehose, env=bench.pipeline().env)


def worker(bench, networks, copies=1):
    pipeline = bench.backlog(copies)
    figures = bench.app("worker", networks, bench.posts * copies, env=pipeline.env)
    _check(bench, pipeline, networks, whole=True)
    return figures


def peer(bench, app, networks, slow=False):
    pipeline, posts = bench.pipeline(), bench.slow_posts if slow else bench.posts
    answers = [bench.scanned] if networks == "torch" else []
    figures = bench.app(app, networks, posts, bench.peers_backlog, *answers, env=pipeline.env)
    _check(bench, pipeline, networks, whole=not slow)
    return figures


def _check(bench, pipeline, networks, whole):
    """Nobody wins by doing less: the records must be those of `scan`, or without networks at least their posts."""
    published = by_key(pipeline.records())
    expected = by_key(map(json.loads, bench.scanned.read_bytes().splitlines()))
    assert published, "nothing was published"
    assert not whole or expected.keys() <= published.keys(), "records are missing"
    assert networks == "none" or published.items() <= expected.items(), "the records differ from scan's"


def latency(bench):
    """From raw to enriched by the broker's clock."""
    with bench.pipeline() as pipeline:
        pipeline.worker(command=(*bench.pinned(), COMMAND)).ready()
        pipeline.run("replay", bench.firehose, "--rate", FIREHOSE_RATE, "--wait")
    arrivals = {message.key: message.timestamp for message in pipeline.read("raw")}
    delays = [message.timestamp - arrivals[message.key] for message in pipeline.read("enriched")]
    centiles = statistics.quantiles(delays, n=100, method="inclusive")
    return {MEDIAN: centiles[49], P99: centiles[98]}


CONTENDERS = {
    "scan": lambda bench: scan(bench, bench.firehose, bench.posts),
    "orjson.loads alone": lambda bench: bench.app("loops", "orjson", bench.firehose),
    "scan, two cores": lambda bench: scan(bench, bench.firehose, bench.posts, cores=2),
    "scan of a tar": lambda bench: scan(bench, bench.tar, bench.slow_posts),
    "scan of a tar, two cores": lambda bench: scan(bench, bench.tar, bench.slow_posts, cores=2),
    "scan, drug tweets": lambda bench: scan(bench, bench.drug_tweets, bench.options.drug_posts),
    "bert-base, one head": lambda bench: bench.app("loops", "bert-base", bench.drug_tweets),
    "normalize": lambda bench: bench.app("loops", "normalize", bench.phrases),
    "char-lstm in torch": lambda bench: bench.app("loops", "char-lstm", bench.phrases),
    "scan of one post": lambda bench: {SECONDS: bench.command("scan", bench.one_post)[0]},
    "--help": lambda bench: {SECONDS: bench.command("--help")[0]},
    "Quix Streams, plain torch": partial(peer, app="quix", networks="torch", slow=True),
    "Quix Streams, our models": partial(peer, app="quix", networks="ours"),
    "worker": partial(worker, networks="ours"),
    "ordinary Faust, no networks": partial(peer, app="ordinary_faust", networks="none", slow=True),
    "Quix Streams, no networks": partial(peer, app="quix", networks="none"),
    "worker, no networks": partial(worker, networks="none"),
    "replay": replay,
    "worker, ten copies": partial(worker, networks="ours", copies=10),
    "worker, paced": latency,  # last: it fills this process, whose peak memory a later child would report as its own
}
RUN_ONCE = {"worker, ten copies", "worker, paced"}
