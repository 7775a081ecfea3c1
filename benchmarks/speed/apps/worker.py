"""`adrwatch worker`, with a thread that times it from its first batch until every stage is done."""

import os
import signal
import sys
import threading
import time
from collections import Counter

from adrwatch.streams import cli, metrics
from adrwatch.streams.kafka import agents
from benchmarks.speed.apps.enriching import leave_out_networks
from benchmarks.speed.figures import Stopwatch

networks, posts, handle = sys.argv[1], int(sys.argv[2]), agents.isolating


def is_done():
    count = Counter()  # by stage, and by outcome
    for sample in metrics.POSTS.collect()[0].samples:
        count.update(dict.fromkeys(sample.labels.values(), sample.value))
    return (count["preprocess"], count["classify"], count["normalize"]) == (posts, count["candidate"], count["adr"])


def watch(stopwatch):
    while not is_done():
        time.sleep(0.025)
    stopwatch.report(posts)
    os.kill(os.getpid(), signal.SIGTERM)


def handle_first(*batch):
    agents.isolating = handle
    threading.Thread(target=watch, args=[Stopwatch()], daemon=True).start()
    return handle(*batch)


if networks == "none":
    leave_out_networks()
agents.isolating = handle_first
cli.app(["worker"])
