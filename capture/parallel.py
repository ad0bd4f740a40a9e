"""Spreading work that is done for each stimulus over the processor's cores.

The workers are processes, as threads would mostly wait for each other on arrays this small. They
come from loky, which sends closures too, and does not run a user's script again in each worker.
"""

import os
import signal
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import closing
from math import inf
from time import thread_time
from typing import Any, TypeVar

from .reporting import track

T = TypeVar("T")
R = TypeVar("R")

WORTH_WORKERS_S = 3.0  # less work than this is done before workers would have paid for their start
MOST_WORKERS = 8  # each takes about 100 MB
MOST_DRAWING_WORKERS = 4  # those that decode stimuli take several times that
WORKERS_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONSAFEPATH": "1"}


def spread(
    work: Callable[[Any], R],
    items: Collection[T],
    label: str,
    prepare: Callable[[T], Any] = lambda item: item,
    most_workers: int = MOST_WORKERS,
) -> Iterator[R]:
    """Yield `work(prepare(item))` for each item, in order, and report progress.

    `prepare` runs here, a few items ahead, so it may read the study. `work` may run in another
    process: it can neither use an open study nor report, and must return all that it changes.
    """
    with closing(_results(work, map(prepare, items), len(items), most_workers)) as results:
        for _, result in zip(track(items, label), results, strict=True):
            yield result


def threaded(work: Callable[[T], R], items: Iterable[T]) -> Generator[R]:
    """`map` on threads, for work that lets go of Python's lock. Items are taken on this one."""
    from concurrent.futures import ThreadPoolExecutor

    threads = min(os.cpu_count() or 1, MOST_WORKERS)
    with ThreadPoolExecutor(threads) as pool:
        yield from _in_order(pool, work, items, deque(), 2 * threads)


def _results(
    work: Callable[[Any], R], tasks: Iterator[Any], count: int, most_workers: int
) -> Generator[R]:
    """The first tasks run here, and their time tells whether the others are worth workers."""
    quickest_s = inf
    for done, task in enumerate(tasks, 1):
        start_s = thread_time()
        result = work(task)
        quickest_s = min(quickest_s, thread_time() - start_s)
        yield result
        # The very first one also fills caches.
        if 1 < done < count - 1 and quickest_s * (count - done) > WORTH_WORKERS_S:
            yield from _by_workers(work, tasks, most_workers)


def _by_workers(work: Callable[[Any], R], tasks: Iterator[Any], most_workers: int) -> Iterator[R]:
    import loky  # type: ignore[import-untyped]

    if (workers := min(loky.cpu_count(), most_workers)) == 1:
        yield from map(work, tasks)
        return
    pool = loky.get_reusable_executor(workers, initializer=_ignore_ctrl_c, env=WORKERS_ENVIRONMENT)
    pending: deque[Any] = deque()
    try:
        yield from _in_order(pool, work, tasks, pending, 3 * workers)
    finally:
        if pending:  # an error, or the user cancelled
            pool.shutdown(kill_workers=True)


def _in_order(
    pool: Any, work: Callable[[Any], R], tasks: Iterable[Any], pending: deque[Any], ahead: int
) -> Iterator[R]:
    for task in tasks:
        pending.append(pool.submit(work, task))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _ignore_ctrl_c() -> None:
    """A terminal sends it to every process, and it is for the first to end the others."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
