"""What is measured, and how a process measures itself."""

import json
import re
import time
from pathlib import Path

RATE, CPU, MEMORY = "posts a second", "CPU µs a post", "peak MB"
SECONDS, MEDIAN, P99 = "s", "ms at the median", "ms at p99"


def throughput(posts, seconds, cpu_seconds, peak_kilobytes):
    return {RATE: posts / seconds, CPU: cpu_seconds / posts * 1e6, MEMORY: peak_kilobytes * 1024 / 1e6}


class Stopwatch:
    """Runs from its creation. CPU time is that of all the process's threads."""

    def __init__(self):
        self._wall, self._cpu = time.perf_counter(), time.process_time()

    def report(self, posts):
        wall, cpu = time.perf_counter() - self._wall, time.process_time() - self._cpu
        peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
        print(json.dumps(throughput(posts, wall, cpu, int(peak))), flush=True)
