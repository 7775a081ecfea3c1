"""Using several cores. Threads do, since inference and decompression both release the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from threading import Semaphore
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


def usable_cores() -> int:
    """The cores that are worth using: past 4, more threads only wait for the interpreter's lock."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 4)


def map_ahead(function: Callable[[A], B], items: Iterable[A], threads: int) -> Iterator[B]:
    """Like `map`, but working on the next few items meanwhile."""
    if threads == 1:
        yield from map(function, items)
        return
    turns = _turns(threads)

    def in_turn(item: A) -> B:
        with turns:
            return function(item)

    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[B]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(in_turn, item))
            if len(pending) >= 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@cache
def _turns(threads: int) -> Semaphore:
    """Chained maps share the cores: decompression and inference that take turns on one spoil each other's caches."""
    return Semaphore(threads)
