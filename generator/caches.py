"""Caches that last for one build, shared by its classes and languages."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, cast

_MAX_CACHE_SIZE = 100_000
_CLEAR_FUNCTIONS: list[Callable[[], None]] = []


def cache_per_build[F: Callable[..., Any]](function: F) -> F:
    """Return `function` wrapped in an LRU cache that `clear_caches_on_exit` clears."""
    cached_function = lru_cache(_MAX_CACHE_SIZE)(function)
    _CLEAR_FUNCTIONS.append(cached_function.cache_clear)
    return cast(F, cached_function)


@contextmanager
def clear_caches_on_exit() -> Iterator[None]:
    """Clear every per-build cache on exit, so that a notebook or a preview retains no earlier report."""
    try:
        yield
    finally:
        for clear_cache in _CLEAR_FUNCTIONS:
            clear_cache()
