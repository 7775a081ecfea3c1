"""Times adrwatch and its peers in turns, on a fresh firehose, and holds the medians against the targets.

    python -m benchmarks.speed [ROW...] [--repeats 3] [--chart docs/performance.png]

Needs Linux, two quiet cores, Java, the `bench` extra and the shared data. Figures are kept in --results, where those
of rows that are not run now stay as they were, and the tables and the chart show all that is there.
"""

import argparse
import json
import random
import sys
import time
from pathlib import Path

from benchmarks.speed import report
from benchmarks.speed.bench import ROOT, Bench
from benchmarks.speed.contenders import CONTENDERS, RUN_ONCE
from benchmarks.speed.targets import TARGETS

ROWS = list(dict.fromkeys(target.row for target in TARGETS))


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help=f"by default all: {', '.join(ROWS)}")
    add("--repeats", type=int, default=3, help="0 only reports; latency and memory are measured once")
    add("--posts", type=int, default=100_000, help="in the firehose; up to 140,000")
    add("--slow-posts", type=int, default=20_000, help="of those, for torch, Faust and the tar of bz2 files")
    add("--drug-posts", type=int, default=1000, help="tweets that are all about drugs; bert-base reads a fifth")
    add("--phrases", type=int, default=1000, help="distinct phrases, at most")
    add("--seed", type=int, default=random.randrange(1000, 10**6), help="by default a fresh one")
    add("--shared", type=Path, default=ROOT.parent / "shared", help="holds tools/firehose.py and corpus/")
    add("--results", type=Path, default=ROOT / "runs/speed.json")
    add("--chart", type=Path, default=ROOT / "runs/speed.png")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"there is no row {unknown.pop()}; choose from {', '.join(ROWS)}")
    if arguments.repeats and not (arguments.shared / "tools/firehose.py").exists():
        parser.error(f"{arguments.shared} has no tools/firehose.py; name its folder with --shared")
    return arguments


def measure(arguments, results):
    """Contenders take turns, so that a slow spell of the machine falls on all alike. Returns those that failed."""
    chosen = [target for target in TARGETS if target.row in (arguments.rows or ROWS)]
    names = [name for name in CONTENDERS if any(name in (target.ours, target.against) for target in chosen)]
    started, failed = time.monotonic(), set()
    print(f"Seed {arguments.seed}.", file=sys.stderr)
    with Bench(arguments) as bench:
        for repeat in range(arguments.repeats):
            for name in names:
                if name in failed or (name in RUN_ONCE and repeat < arguments.repeats - 1):
                    continue
                earlier = results.pop(name, [])
                try:
                    figures = CONTENDERS[name](bench)
                except Exception as error:  # the other rows go on
                    failed.add(name)
                    outcome = f"FAILED: {type(error).__name__}: {error}"
                else:
                    results[name] = [*earlier, figures] if repeat and name not in RUN_ONCE else [figures]
                    outcome = ", ".join(f"{report.number(value)} {unit}" for unit, value in figures.items())
                print(f"{time.monotonic() - started:4.0f} s  {name}: {outcome}", file=sys.stderr)
                arguments.results.write_text(json.dumps(results, indent=1))
    return failed


def main():
    arguments = parse_arguments()
    arguments.results.parent.mkdir(parents=True, exist_ok=True)
    results = json.loads(arguments.results.read_text()) if arguments.results.exists() else {}
    failed = measure(arguments, results) if arguments.repeats else ()
    for table in (report.targets_table, report.figures_table, report.sizing_table):
        print(*table(results), "", sep="\n")
    report.draw(results, arguments.chart)
    if failed:
        sys.exit(f"Failed: {'; '.join(failed)}.")


if __name__ == "__main__":
    main()
