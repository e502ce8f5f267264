"""Running kernels side by side.

Kernels release the GIL, so plain threads parallelise them. Unlike Numba's threading layers, that is safe after a
fork and from several calling threads, and one compiled kernel serves the serial route too.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import numba

# Below this many floating-point operations, waking a thread costs more than it saves.
WORTH_THREADS = 2e7


class _State:
    def __init__(self, forked: bool = False) -> None:
        self.forked = forked
        self.pool = ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS, thread_name_prefix="ttref")
        self.lock = threading.Lock()
        self.holders = 0
        self.blas_limit: Any = None


_state = _State()
_alone = ContextVar("alone", default=False)


def _after_fork() -> None:
    global _state
    if _state.holders:
        _state.blas_limit.restore_original_limits()
    _state = _State(forked=True)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def thread_count(flops: float) -> int:
    """The threads that this much work deserves, within NUMBA_NUM_THREADS and `numba.set_num_threads`."""
    if flops < WORTH_THREADS or _state.forked or _alone.get():
        return 1
    try:
        numba.threading_layer()
    except ValueError:  # Numba's layer has not started, and asking it for a count would start it
        allowed = numba.config.NUMBA_NUM_THREADS
    else:
        allowed = numba.get_num_threads()
    return min(allowed, int(2 * flops / WORTH_THREADS))


@contextmanager
def one_thread() -> Iterator[None]:
    """For work that is already one of many tasks running side by side."""
    token = _alone.set(True)
    try:
        with serial_blas():
            yield
    finally:
        _alone.reset(token)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS's own threads out of the way of ours. The last caller to leave restores the setting."""
    state = _state
    with state.lock:
        if not state.holders:
            state.blas_limit = _blas().limit(limits=1)
        state.holders += 1
    try:
        yield
    finally:
        with state.lock:
            state.holders -= 1
            if not state.holders:
                state.blas_limit.restore_original_limits()


def run_all[Item, Result](function: Callable[[Item], Result], items: Sequence[Item], threads: int) -> list[Result]:
    """`function` of each item, in order, with up to `threads` of them running at once."""
    threads = min(threads, len(items))
    if threads <= 1:
        return [function(item) for item in items]
    results: list[Any] = [None] * len(items)
    waiting = list(range(len(items)))[::-1]

    def work() -> None:
        try:
            while True:
                try:
                    position = waiting.pop()
                except IndexError:
                    return
                results[position] = function(items[position])
        finally:
            waiting.clear()  # an error or Ctrl-C stops the other threads after their current item

    with serial_blas():
        helpers = [_state.pool.submit(work) for _ in range(threads - 1)]
        try:
            work()
        finally:
            started = [helper for helper in helpers if not helper.cancel()]
            wait(started)
    for helper in started:
        helper.result()
    return results


def spans(count: int, step: int) -> list[slice]:
    return [slice(first, min(first + step, count)) for first in range(0, count, step)]
