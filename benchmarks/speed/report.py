"""The results as tables and as a chart. Results hold each contender's figures, one set a run."""

from math import ceil
from statistics import median

from adrwatch.streams.kafka.cluster import Cluster
from benchmarks.speed import FIREHOSE_RATE
from benchmarks.speed.contenders import CONTENDERS
from benchmarks.speed.figures import CPU, MEMORY, RATE
from benchmarks.speed.targets import TARGETS

STREAMS = {"Bluesky": 25, "Twitter's average": FIREHOSE_RATE, "a peak 25 times that": 25 * FIREHOSE_RATE}
LOAD = 0.6  # of a worker's rate


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def targets_table(results):
    yield "| work | adrwatch | against | measured | target | |\n|---|---|---|---|---|---|"
    for target in _measured(results):
        value, unit = _median(results, target.ours, target.figure), f" {target.figure}"
        if target.against:
            value, unit = value / _median(results, target.against, target.figure), f"x its {target.figure}"
        side, met = ("least", value >= target.bound) if target.figure == RATE else ("most", value <= target.bound)
        measured, wanted = number(value) + unit, f"at {side} {target.bound}"
        yield _row(target.work, target.ours, target.against or "", measured, wanted, "met" if met else "**missed**")


def figures_table(results):
    yield f"| | {RATE} (range) | {CPU} | {MEMORY} |\n|---|---|---|---|"
    for name in CONTENDERS:
        if name in results and RATE in results[name][0]:
            rates = sorted(run[RATE] for run in results[name])
            rate, cpu, memory = (number(_median(results, name, figure)) for figure in (RATE, CPU, MEMORY))
            yield _row(name, f"{rate} ({number(rates[0])} to {number(rates[-1])})", cpu, memory)


def sizing_table(results):
    if "worker" in results:
        yield "| stream | posts a second | workers, a core each | partitions |\n|---|---|---|---|"
        for stream, rate in STREAMS.items():
            workers = ceil(rate / (LOAD * _median(results, "worker", RATE)))
            yield _row(stream, f"{rate:,}", str(workers), str(max(2 * workers, Cluster.partitions)))


def draw(results, path):
    """A panel for each kind of work that has a peer, and a bar for each contender, with its range."""
    from matplotlib.figure import Figure

    panels = {}
    for target in _measured(results):
        if target.against and target.row not in ("cores", "replay", "memory"):
            panels.setdefault(target.work, {}).update({target.ours: "#1b6ca8", target.against: "#a6adb4"})
    if not panels:
        return
    bars = [len(colours) for colours in panels.values()]
    figure = Figure((8, 0.4 * len(bars) + 0.3 * sum(bars)), dpi=120, layout="constrained")
    frames = figure.subplots(len(bars), squeeze=False, height_ratios=bars)[:, 0]
    for frame, (work, colours) in zip(frames, panels.items(), strict=True):
        for name, colour in colours.items():
            rates = sorted(run[RATE] for run in results[name])
            rate = median(rates)
            drawn = frame.barh(name, rate, color=colour, xerr=[[rate - rates[0]], [rates[-1] - rate]])
            frame.bar_label(drawn, [number(rate)], padding=4)
        frame.set_title(f"{work} (per second, one core)", loc="left", size=10)
        frame.set(xticks=[], frame_on=False, xmargin=0.12)
        frame.tick_params(left=False)
        frame.invert_yaxis()
    figure.savefig(path)


def _measured(results):
    return [target for target in TARGETS if {target.ours, target.against} <= {*results, None}]


def _median(results, name, figure):
    return median(run[figure] for run in results[name])


def _row(*cells):
    return f"| {' | '.join(cells)} |"
