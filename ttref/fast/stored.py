"""Arrays that live in storage or on a Dask cluster, and passes over them block by block."""

import itertools
import math
import mmap
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from ttref.fast.checks import as_integer, as_numeric, working_dtype
from ttref.fast.digits import fold, spanned, unfold
from ttref.fast.threads import one_thread, run_all, spans, thread_count

MAX_MEMORY = 2**30
_BLOCK_ENTRIES = 1 << 22
_FAN_IN = 8

Window = tuple[slice, ...]


class Tiling(NamedTuple):
    """An array cut into tiles that hold the modes from `cut` on. A window is a range of tiles on each axis."""

    shape: tuple[int, ...]
    modes: tuple[int, ...]
    axes: tuple[int, ...]
    cut: int

    @property
    def tile(self) -> tuple[int, ...]:
        return spanned(self.modes[self.cut :], self.axes[self.cut :], len(self.shape))

    @property
    def rows(self) -> tuple[int, ...]:
        """The tiles along each axis."""
        return tuple(-(-length // side) for length, side in zip(self.shape, self.tile))

    def region(self, window: Window) -> Window:
        """The entries that a window covers."""
        return tuple(slice(w.start * t, min(w.stop * t, n)) for w, t, n in zip(window, self.tile, self.shape))

    def _digits(self, window: Window) -> tuple[tuple[int, ...], tuple[int, ...]]:
        counts = [part.stop - part.start for part in window]
        return (*counts, *self.modes[self.cut :]), (*range(len(counts)), *self.axes[self.cut :])

    def matrix(self, block: NDArray, window: Window) -> NDArray:
        """A window's entries with one row for each tile."""
        return fold(block, *self._digits(window)).reshape(-1, math.prod(self.tile))

    def block(self, matrix: NDArray, window: Window) -> NDArray:
        """The inverse of `matrix`."""
        modes, axes = self._digits(window)
        return unfold(matrix.reshape(modes), axes, tuple(part.stop - part.start for part in self.region(window)))

    def windows(self, entries: int, chunks: Sequence[int] | None, fastest_first: Sequence[int]) -> Iterator[Window]:
        """Windows of about this many entries. They cover whole chunks, unless that makes them much larger."""
        counts, sides = [1] * len(self.shape), self.tile
        whole_chunks = [-(-chunk // side) for chunk, side in zip(chunks or counts, sides)]
        for wanted, room in ((whole_chunks, 2 * entries), (self.rows, entries)):
            for axis in fastest_first:
                factor = room // (math.prod(counts) * math.prod(sides))
                counts[axis] = max(min(counts[axis] * factor, wanted[axis]), counts[axis])
        return itertools.product(*map(spans, self.rows, counts))

    def slabs(self) -> Iterator[Window]:
        """Windows that follow each other in C order."""
        first = next((axis for axis, side in enumerate(self.tile) if side > 1), len(self.shape) - 1)
        entries = math.prod(self.tile) * math.prod(self.rows[first + 1 :])
        return self.windows(max(entries, _BLOCK_ENTRIES), None, range(len(self.shape))[::-1])


def _run[Result](work: Callable[[NDArray, Window], Result], block: Any, window: Window) -> Result:
    with one_thread(), np.errstate(all="ignore"):  # the callers look for what is not finite
        return work(as_numeric(block, "array"), window)


def _combined[Result](combine: Callable[[Result, Result], Result], *parts: Result) -> Result:
    with one_thread(), np.errstate(all="ignore"):
        return reduce(combine, parts)


def _release(block: Any) -> None:
    """Hand a mapped block's pages back to the file cache, or they would count as this process's memory."""
    if getattr(block, "mode", None) in ("r", "r+", "w+") and hasattr(mmap, "MADV_DONTNEED"):
        origin = byte_bounds(np.frombuffer(block._mmap, np.uint8))[0]
        first, end = (address - origin for address in byte_bounds(block))
        block._mmap.madvise(mmap.MADV_DONTNEED, first - first % mmap.PAGESIZE, end - first + first % mmap.PAGESIZE)


class Stored(NamedTuple):
    """An array to be read on this machine's threads, with `memory` bytes to spend."""

    array: Any
    memory: int

    @property
    def most(self) -> int:
        """The most entries to hold at once; decomposing them takes a few copies."""
        return self.memory // (8 * np.dtype(working_dtype(self.array)).itemsize)

    @property
    def few(self) -> int:
        """So few entries that holding them is better than another pass."""
        return self.most

    def windows(self, tiling: Tiling) -> list[Window]:
        strides = getattr(self.array, "strides", range(len(tiling.shape), 0, -1))
        entries = min(self.most // (2 * thread_count(1e12)), _BLOCK_ENTRIES)
        return list(tiling.windows(entries, getattr(self.array, "chunks", None), np.argsort(np.abs(strides)).tolist()))

    def reduce[Result](
        self,
        tiling: Tiling,
        work: Callable[[NDArray, Window], Result],
        combine: Callable[[Result, Result], Result],
        windows: list[Window] | None = None,
        entries: int = 1,
    ) -> Result:
        """One pass: `work` on each block, and the results combined. A result may have up to `entries` entries."""

        def visit(window: Window) -> Result:
            block = self.array[tiling.region(window)]
            result = _run(work, block, window)
            _release(block)
            return result

        chosen, both = windows or self.windows(tiling), partial(_combined, combine)
        threads = max(min(thread_count(1e12), len(chosen), self.most // max(entries, math.prod(tiling.tile))), 1)
        return reduce(both, run_all(lambda k: reduce(both, map(visit, chosen[k::threads])), range(threads), threads))


class Distributed(Stored):
    """A Dask array. Each chunk is read where it lies, and only the results travel."""

    @property
    def few(self) -> int:
        return min(self.most, max(math.prod(self.array.shape) // 64, 1 << 12))

    def windows(self, tiling: Tiling) -> list[Window]:
        ranges = []
        for chunks, side, count in zip(self.array.chunks, tiling.tile, tiling.rows):
            edges = sorted({0, count, *(np.cumsum(chunks[:-1], dtype=int) // side).tolist()})
            ranges.append(list(map(slice, edges, edges[1:])))
        return list(itertools.product(*ranges))

    def reduce[Result](
        self,
        tiling: Tiling,
        work: Callable[[NDArray, Window], Result],
        combine: Callable[[Result, Result], Result],
        windows: list[Window] | None = None,
        entries: int = 1,
    ) -> Result:
        from dask import delayed

        visit = delayed(partial(_run, work))
        parts = [visit(self.array[tiling.region(window)], window) for window in windows or self.windows(tiling)]
        while len(parts) > 1:
            parts = [delayed(_combined)(combine, *parts[group]) for group in spans(len(parts), _FAN_IN)]
        return parts[0].compute()


def as_stored(array: Any, max_memory: int) -> Stored | None:
    """None for an array that is in memory, or small enough to be loaded whole."""
    memory = as_integer(max_memory, "max_memory", 2**16)
    if not (hasattr(array, "chunks") or (isinstance(array, np.memmap) and array.mode)):
        return None
    if any(map(math.isnan, array.shape)):
        raise ValueError("array has chunks of unknown size; call its compute_chunk_sizes() first")
    if array.dtype.kind not in "biufc":
        raise TypeError(f"array must hold numbers, not dtype {array.dtype}")
    stored = (Distributed if hasattr(array, "dask") else Stored)(array, memory)
    return stored if math.prod(array.shape) > stored.few else None
