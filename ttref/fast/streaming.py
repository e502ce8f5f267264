"""TT-SVD of a stored array: passes split off its last modes until the rest fits in memory.

Smooth data takes one pass, in which each block is projected on a basis guessed from a sample of its own rows, and what
it loses is measured. Otherwise each pass sums a Gram matrix, as in memory, and a last one collects the rest.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttref.fast.checks import Accuracy, as_rng, working_dtype
from ttref.fast.decomposition import GUESS_SHARE, Progress, finish, in_range, mirrored, split_tall, zeros
from ttref.fast.digits import fold
from ttref.fast.packed import Packed
from ttref.fast.stored import Stored, Tiling, Window
from ttref.fast.tall import OutOfRange, Projection, Tall, absorbed, checked_norm2, project_on_guess
from ttref.fast.threads import serial_blas
from ttref.kernels.reveal import NOISE

_GUESS_WIDTHS = (512, 4096)
_GUESS_RANK = 256  # of all blocks together
_GRAM_FLOPS = 64  # for each stored entry; about what reading it costs

Pieces = list[tuple[Window, NDArray]]


class _Reading(NamedTuple):
    """How a block becomes rows of X. It travels to workers, so it holds no data."""

    tiling: Tiling
    width: int = 1
    products: tuple[NDArray, ...] = ()
    exponent: int = 0

    def apply(self, work: Callable[[Tall, Window], Any], block: NDArray, window: Window) -> Any:
        x = Tall(self.tiling.matrix(block, window), self.exponent)
        for matrix in self.products:
            x = x.with_width(len(matrix)).times(matrix)
        return work(x.with_width(self.width), window)


class _Stream(NamedTuple):
    """The stored array with the cores made so far divided out. Each method that returns numbers is one pass."""

    stored: Stored
    reading: _Reading

    def _with(self, **changes: Any) -> _Stream:
        return _Stream(self.stored, self.reading._replace(**changes))

    def scaled(self, exponent: int) -> _Stream:
        return self._with(exponent=exponent)

    def widened(self, count: int, width: int) -> _Stream:
        """With `count` more modes as columns."""
        return self._with(tiling=self.reading.tiling._replace(cut=self.reading.tiling.cut - count), width=width)

    def times(self, matrix: NDArray) -> _Stream:
        return self._with(products=(*self.reading.products, matrix), width=matrix.shape[1])

    @property
    def size(self) -> int:
        return math.prod(self.reading.tiling.rows) * self.reading.width

    def reduce(self, work: Callable[[Tall, Window], Any], combine: Callable[[Any, Any], Any], **options: Any) -> Any:
        return self.stored.reduce(self.reading.tiling, partial(self.reading.apply, work), combine, **options)

    def largest(self) -> float:
        return float(self.reduce(lambda x, _: x.largest(), np.maximum))

    def gram(self) -> NDArray:
        return self.reduce(lambda x, _: x.gram(), np.add, entries=2 * self.reading.width**2)

    def factor(self, rtol: float) -> NDArray:
        rtol /= 4  # each level of the tree may lose as much
        return self.reduce(lambda x, _: x.factor(rtol), partial(absorbed, rtol=rtol), entries=2 * self.reading.width**2)

    def pieces(self) -> Pieces:
        return self.reduce(lambda x, window: [(window, x.read(slice(None)).copy())], operator.add)

    def assembled(self, pieces: Pieces) -> Tall:
        tiling, width = self.reading.tiling, self.reading.width
        whole = np.empty((*tiling.rows, width), pieces[0][1].dtype)
        while pieces:
            window, rows = pieces.pop()
            whole[window] = rows.reshape(whole[window].shape)
        modes, axes = (*tiling.modes[: tiling.cut], width), (*tiling.axes[: tiling.cut], len(tiling.shape))
        return Tall(fold(whole, modes, axes).reshape(-1, width))


class _Guesses(NamedTuple):
    """Blocks, each projected on its own basis: a factor of them all, and their projections if those are small."""

    factor: NDArray
    error2: float
    norm2: float
    blocks: list[tuple[Window, Projection]] | None


def _guess_block(rtol: float, room: float, seed: int, x: Tall, window: Window) -> _Guesses | None:
    """`room` is how many numbers may be kept for each row."""
    try:
        guess = project_on_guess(x, GUESS_SHARE * rtol, np.random.default_rng(seed))
    except OutOfRange:
        if not (largest := x.largest()) < 1e-55:
            return None
        (count, width), dtype, lost2 = x.array.shape, working_dtype(x.array), 2 * x.array.size * largest**2
        guess = Projection(np.zeros((count, 1), dtype), np.zeros((1, width), dtype), lost2, lost2)
    if guess is None:
        return None
    factor = Tall(guess.weights).factor(max(rtol / 4000, NOISE / 4)) @ guess.basis
    fits = guess.weights.size + guess.basis.size <= room * len(x.array)
    return _Guesses(factor, guess.error2, guess.norm2, [(window, guess)] if fits else None)


def _join_guesses(rtol: float, most: int, a: _Guesses | None, b: _Guesses | None) -> _Guesses | None:
    if a is None or b is None or len(a.factor) > _GUESS_RANK or a.factor.size > most:
        return None
    factor = absorbed(a.factor, b.factor, max(rtol / 4000, NOISE / 4))
    return _Guesses(factor, a.error2 + b.error2, a.norm2 + b.norm2, a.blocks and b.blocks and a.blocks + b.blocks)


def _split_by_guesses(x: _Stream, state: Progress, seed: int) -> tuple[_Stream, Pieces | None] | None:
    """Make more cores in one pass, if a trial on one block shows that this is worth it."""
    rtol, stored = state.accuracy.rtol, x.stored
    count, width = state.modes_for(target := np.clip(16 * x.size // stored.few, *_GUESS_WIDTHS))
    if width > 8 * target:
        count, width = state.modes_for(target // 8)
    x = x.widened(count, width)
    if not count or width < 32 or math.prod(x.reading.tiling.tile) > stored.most:
        return None
    work = partial(_guess_block, rtol, 2 * stored.few * width / x.size, seed)
    project, windows = (
        partial(x.reduce, work, partial(_join_guesses, rtol, stored.most // 4)),
        stored.windows(x.reading.tiling),
    )
    found = project(windows=[windows[len(windows) // 2]]) and project()
    if found is None or found.error2 > max(GUESS_SHARE * rtol, NOISE) ** 2 * checked_norm2(found.norm2):
        return None
    state.norm2, state.guess_error = state.norm2 or found.norm2, state.guess_error + math.sqrt(found.error2)
    state.split(found.factor.copy(), count)
    x = x.times(adjoint := state.adjoint(count))
    if found.blocks is None or x.size > stored.most:
        return x, None
    return x, [(window, guess.weights @ (guess.basis @ adjoint)) for window, guess in found.blocks]


def _next_modes(x: _Stream, state: Progress) -> tuple[int, int] | None:
    """How many modes the next pass should take, and its width; None if memory allows none."""
    limit, shrunk = math.isqrt(min(x.stored.most // 4, x.size)), math.prod(x.stored.array.shape) // x.size
    target = min(max(_GRAM_FLOPS * min(shrunk, 8), 4 * state.rank), limit)
    for count, width in (state.modes_for(target), state.modes_for(target // 2), state.modes_for(0)):
        if count and width <= limit and math.prod(x.widened(count, width).reading.tiling.tile) <= x.stored.most:
            return count, width
    return None


def _decompose(x: _Stream, accuracy: Accuracy, rng: np.random.Generator) -> tuple[Packed, float]:
    state = Progress(x.reading.tiling.modes, accuracy)
    pieces, seed, is_smooth = None, int(rng.integers(2**32)), True
    while pieces is None and x.size > x.stored.few:
        step = _next_modes(x, state)
        if (is_smooth or not step) and (guessed := _split_by_guesses(x, state, seed)):
            x, pieces = guessed
        elif step:
            x, is_smooth = x.widened(*step), False
            state = split_tall(x, None, step[0], state)
            x = x.times(state.adjoint(step[0]))
        else:
            break
    if x.size > x.stored.most:
        raise ValueError(
            f"the array does not compress within max_memory={x.stored.memory:,} bytes: it reached rank {state.rank} "
            f"beside a mode of {state.shape[-1]:,}, with {x.size:,} entries left. "
            "Raise rtol, set max_rank, use shorter modes, or allow more memory"
        )
    return finish(x.assembled(pieces or x.pieces()), state, x.reading.exponent, rng)


def decompose_stored(
    stored: Stored, modes: tuple[int, ...], axes: tuple[int, ...], accuracy: Accuracy, rng: Any
) -> tuple[Packed, float]:
    """The train over these digits of the array's axes, and its relative error."""
    array = stored.array
    if accuracy.plain:
        raise ValueError("method='svd' needs the whole array in memory; pass np.array(array), or raise max_memory")
    # Passes should start from a short mode, and from the one whose entries lie together.
    step = -1 if isinstance(array, np.ndarray) and np.isfortran(array) else 1
    if modes[::step][-1] > max(modes[::step][0], 2 * _GUESS_WIDTHS[0]):
        step = -step
    step = step if len(set(axes)) == len(axes) else 1
    x = _Stream(stored, _Reading(Tiling(array.shape, modes[::step], axes[::step], len(modes))))
    with serial_blas():
        found = in_range(partial(_decompose, accuracy=accuracy, rng=as_rng(rng)), x, "array")
    found = found or zeros(modes[::step], working_dtype(array))
    return mirrored(*found) if step < 0 else found
