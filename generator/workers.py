"""Executors for the jobs that run concurrently with a build."""

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, override
lazy from concurrent.futures import ProcessPoolExecutor


class InlineExecutor(Executor):
    """Runs each job in the calling thread, during `submit`."""

    @override
    def submit[**P, T](self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(function(*args, **kwargs))
        return future


class CachingExecutor(Executor):
    """Wraps `executor` to reuse the futures of the last `max_size` distinct calls.

    Calls are compared by equality, so their arguments need not be hashable.
    """

    def __init__(self, executor: Executor, max_size: int = 200) -> None:
        self._executor = executor
        self._recent_calls: deque[tuple[object, Future[Any]]] = deque(maxlen=max_size)

    @override
    def submit[**P, T](self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        call = (function, args, kwargs)
        for recent_call, recent_future in self._recent_calls:
            if recent_call == call:
                return recent_future
        future = self._executor.submit(function, *args, **kwargs)
        self._recent_calls.append((call, future))
        return future


@contextmanager
def open_thread_pool(thread_count: int = 2) -> Iterator[Executor]:
    """Yield a thread pool that cancels its queued jobs on exit."""
    pool = ThreadPoolExecutor(thread_count)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def open_process_pool(process_count: int, warm_up: Callable[[], None]) -> Iterator[Executor]:
    """Yield a process pool whose workers run `warm_up` at once and ignore Ctrl-C. Exit terminates them.

    If a worker dies, the pool's futures raise `BrokenProcessPool`.
    """
    # No thread has started yet, so Linux can fork, which saves the start-up of another interpreter.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    pool = ProcessPoolExecutor(process_count, context, signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        for _ in range(process_count):
            pool.submit(warm_up)
        yield pool
    finally:
        pool.terminate_workers()


def map_in_threads[T, R](function: Callable[[T], R], items: Iterable[T], buffer_size: int = 2) -> Iterator[R]:
    """Yield `function(item)` for each item in order, computing at most `buffer_size` results ahead."""
    with open_thread_pool(buffer_size) as pool:
        yield from pool.map(function, items, buffersize=buffer_size)
