"""The long form of the fault suite, and a soak, on an Apache Kafka that it starts itself.

    python -m benchmarks.faults [CASE...] [--soak FIREHOSE.jsonl] [--minutes 30]

Each case stops with an assertion if a post is lost or counted twice, and otherwise prints its figures. Together they
take about 20 minutes, and the backlog needs 6 GB of temporary disk. The soak sends its file over and over.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.speed import FIREHOSE_RATE
from tests.broker import COMMAND, Broker, Pipeline
from tests.kafka import faults

CASES = {
    "kill": lambda pipeline, broker: faults.kill_workers(pipeline, posts=120_000, rate=200, kills=50),
    "rebalance": lambda pipeline, broker: faults.join_and_leave(pipeline, posts=60_000, rate=500, changes=20),
    "outage": lambda pipeline, broker: faults.lose_the_broker(pipeline, broker, posts=30_000, rate=500, seconds=60),
    "backlog": lambda pipeline, broker: faults.work_off_a_backlog(pipeline, posts=1_000_000),
}


def soak(pipeline, firehose, minutes):
    worker = pipeline.worker("--store", pipeline.folder / "soak.db").ready()
    loop = subprocess.Popen(["sh", "-c", 'while cat "$0"; do :; done', firehose], stdout=subprocess.PIPE)
    with loop.stdout:
        replay = subprocess.Popen(
            [COMMAND, "replay", "-", "--rate", str(FIREHOSE_RATE)], stdin=loop.stdout, env=pipeline.env
        )
    try:
        print("| minute | posts handled | worst lag | resident MB |\n|---|---|---|---|")
        for minute in range(1, minutes + 1):
            scrapes = []
            for _ in range(12):
                time.sleep(5)
                scrapes.append(worker.metrics())
            assert replay.poll() is None, "the replay ended"
            lag = max(metric("adrwatch_lag_messages") for metric in scrapes)
            memory = scrapes[-1]("process_resident_memory_bytes") / 1e6
            print(f"| {minute} | {faults.handled(worker):,.0f} | {lag:,.0f} | {memory:.0f} |", flush=True)
    finally:
        replay.terminate()
        replay.wait()
        loop.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)}; all, unless --soak is given")
    parser.add_argument("--soak", type=Path, metavar="FIREHOSE.jsonl")
    parser.add_argument("--minutes", type=int, default=30, help="of the soak")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as name, Broker(Path(name, "kafka"), java_options="") as broker:
        os.environ["XDG_STATE_HOME"] = name
        for case in arguments.cases or ([] if arguments.soak else CASES):
            with Pipeline(broker, Path(name)) as pipeline:
                figures = CASES[case](pipeline, broker)
            print(f"{case}: passed;", ", ".join(f"{what} {round(n, 1):g}" for what, n in figures.items()), flush=True)
        if arguments.soak:
            with Pipeline(broker, Path(name)) as pipeline:
                soak(pipeline, arguments.soak, arguments.minutes)


if __name__ == "__main__":
    main()
