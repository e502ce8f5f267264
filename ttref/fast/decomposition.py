"""TT-SVD of a dense array, from its last mode to its first.

A large array is seen as a tall matrix X, with several trailing modes as its columns. TT-SVD of those modes needs only
a small F with F^H F = X^H X; one product then shrinks X, and the next modes follow. So the array is read once or twice.
"""

import copy
import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, Protocol, Self

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from ttref.fast import plain
from ttref.fast.checks import Accuracy, as_rng, working_dtype
from ttref.fast.packed import Packed, mirror, pack
from ttref.fast.reordering import Reordered
from ttref.fast.rounding import without_redundancy
from ttref.fast.tall import OutOfRange, Tall, checked_norm2, project_on_guess
from ttref.fast.threads import serial_blas
from ttref.kernels.reveal import NOISE, cholesky
from ttref.kernels.truncate import needs_all_columns, split

_SMALL = 1 << 14  # entries that are factored directly
GUESS_SHARE = 0.02  # of rtol, for the projection on a guessed basis
_GRAM_RESOLUTION = 1e-5  # relative errors above this are measured to six digits by a Gram matrix


class Rows(Protocol):
    """A tall matrix, in memory or in storage."""

    def gram(self) -> NDArray: ...
    def factor(self, rtol: float) -> NDArray: ...
    def largest(self) -> float: ...
    def scaled(self, exponent: int) -> Self: ...


class Progress:
    """The cores made so far, from the last one on, and what they have cost."""

    def __init__(self, shape: Sequence[int], accuracy: Accuracy) -> None:
        self.shape, self.accuracy = list(shape), accuracy
        self.cores: list[NDArray] = []
        self.norm2 = self.error2 = self.guess_error = 0.0
        self.is_full = not accuracy.plain

    @property
    def rank(self) -> int:
        return len(self.cores[-1]) if self.cores else 1

    @property
    def error(self) -> float:
        return math.sqrt((self.error2 + self.guess_error**2) / self.norm2)

    def fork(self) -> Progress:
        other = copy.copy(self)
        other.shape, other.cores = list(self.shape), list(self.cores)
        return other

    def modes_for(self, width: int) -> tuple[int, int]:
        """The fewest next modes that give X at least `width` columns, and how many columns that is."""
        count, columns = 0, self.rank
        while count < len(self.shape) - 1 and (count == 0 or columns < width):
            count += 1
            columns *= self.shape[-count]
        return count, columns

    def split(self, matrix: NDArray, count: int) -> NDArray:
        """Split `count` cores off the columns of a matrix, destroying it. Returns what is left."""
        budget = max(self.accuracy.rtol * (1 - 1e-5) * math.sqrt(self.norm2) - self.guess_error, 0.0)
        for _ in range(count):
            rank, size = self.rank, self.shape.pop()
            share2 = max((budget**2 - self.error2) / len(self.shape), NOISE**2 * self.norm2)
            matrix, limit = np.ascontiguousarray(matrix.reshape(-1, size * rank)), self.accuracy.max_rank
            # While nothing has been cut, the next bond is likely to be full too, and its core can be an identity.
            may_be_full = self.is_full and size * rank <= min(len(matrix), limit, 64 * rank)
            self.is_full = may_be_full and needs_all_columns(matrix, share2)
            if self.is_full:
                q, error2 = np.eye(size * rank, dtype=matrix.dtype), 0.0
            else:
                matrix, q, error2 = (plain.truncate if self.accuracy.plain else split)(matrix, share2, limit)
            self.cores.append(q.reshape(-1, size, rank))
            self.error2 += error2
        return matrix

    def adjoint(self, count: int) -> NDArray:
        """The matrix that takes X to its weights on the last `count` cores made."""
        basis = self.cores[-count].reshape(len(self.cores[-count]), -1)
        for core in self.cores[len(self.cores) - count + 1 :]:
            basis = (core.reshape(-1, core.shape[2]) @ basis).reshape(len(core), -1)
        return np.ascontiguousarray(basis.conj().T)


def _cholesky_factor(gram: NDArray) -> NDArray | None:
    """F with F^H F = gram, if that is accurate in every direction."""
    factor, work = np.empty_like(gram), np.empty((2, len(gram)), gram.dtype)
    return factor.conj() if cholesky(gram, 0.0, factor, np.empty(len(gram), np.int64), work) == len(gram) else None


def _rough_factor(gram: NDArray) -> NDArray:
    """F with F^H F = gram, accurate only in the large directions."""
    triangle, pivots, rank, _ = scipy.linalg.get_lapack_funcs("pstrf", [gram])(gram, tol=1e-16 * gram.real.max())
    return np.ascontiguousarray(np.triu(triangle[:rank])[:, pivots.argsort()])


def split_tall(x: Rows, basis: NDArray | None, count: int, start: Progress) -> Progress:
    """Split `count` cores off X, or off X times `basis`, through a small factor of X."""
    gram = x.gram()
    norm2 = checked_norm2(float(np.trace(gram).real))
    start.norm2 = start.norm2 or norm2
    rtol, max_rank, _ = start.accuracy

    def split_factor(factor: NDArray) -> Progress:
        state = start.fork()
        state.split(factor if basis is None else factor @ basis, count)
        return state

    if rtol >= _GRAM_RESOLUTION * len(start.shape) ** 0.5:
        return split_factor(_rough_factor(gram))
    if (factor := _cholesky_factor(gram)) is not None:
        return split_factor(factor)
    if max_rank < len(gram):
        state = split_factor(_rough_factor(gram))
        if state.error2 - start.error2 >= _GRAM_RESOLUTION**2 * norm2:  # the cap cuts far above the Gram's noise
            return state
    return split_factor(x.factor(max(rtol / 1000, NOISE / 4)))


def _shrink(x: Tall, state: Progress, rng: np.random.Generator) -> tuple[Tall, Progress]:
    """Make at least one more core."""
    size = x.array.size
    count, width = state.modes_for(min(512, math.isqrt(size) // 2))
    if width * width > 4 * size:
        count, width = state.modes_for(32)
    if not state.cores and width >= 32 and size >= 256 * width:
        guess = project_on_guess(x.with_width(width), GUESS_SHARE * state.accuracy.rtol, rng)
        if guess is not None:
            state.norm2, state.guess_error = guess.norm2, math.sqrt(guess.error2)
            state = split_tall(Tall(guess.weights), guess.basis, count, state)
            return Tall(guess.weights).times(guess.basis @ state.adjoint(count)), state
    count, width = state.modes_for(max(4 * min(state.accuracy.max_rank, max(state.rank, 16)), 16))
    if size < 4 * width * width:
        count, width = state.modes_for(0)
    if size < 4 * width * width:
        return _split_directly(x, state, 1), state
    while True:
        x = x.with_width(width)
        result = split_tall(x, None, count, state)
        more, wider = state.modes_for(4 * result.rank)
        if 3 * result.rank <= width or more == count or size < 16 * wider * wider:
            return x.times(result.adjoint(count)), result
        count, width = more, wider  # too little is gained yet to be worth writing X anew


def _split_directly(x: Tall, state: Progress, count: int) -> Tall:
    matrix = x.read(slice(None)).copy()
    if not state.norm2:
        with np.errstate(all="ignore"):
            state.norm2 = checked_norm2(float(np.vdot(matrix, matrix).real))
    return Tall(state.split(matrix, count))


def finish(x: Tall, state: Progress, exponent: int, rng: Any) -> tuple[Packed, float]:
    """Make the remaining cores from what is left of the array. Returns 2^exponent times the train, and its error."""
    while len(state.shape) > 1 and x.array.size > _SMALL and not state.accuracy.plain:
        x, state = _shrink(x, state, as_rng(rng))
    first = _split_directly(x, state, len(state.shape) - 1).read(slice(None)).reshape(1, state.shape[0], -1)
    power = math.frexp(math.sqrt(state.norm2))[1]
    return without_redundancy(pack([first * 2.0**-power, *state.cores[::-1]], exponent + power), state.error)


def in_range[SomeRows: Rows, Result](work: Callable[[SomeRows], Result], x: SomeRows, name: str) -> Result | None:
    """`work` on X; or, if its squares leave float64, on X scaled by a power of two. None if X is zero."""
    try:
        return work(x)
    except OutOfRange:
        largest = x.largest()
    if not math.isfinite(largest):
        raise ValueError(f"{name} contains NaN or infinity")
    return work(x.scaled(math.frexp(largest)[1])) if largest else None


def zeros(shape: Sequence[int], dtype: Any) -> tuple[Packed, float]:
    return pack([np.zeros((1, size, 1), dtype) for size in shape]), 0.0


def split_columns(matrix: NDArray, accuracy: Accuracy, rng: Any) -> tuple[NDArray, NDArray, float, int]:
    """One step alone: matrix ~ 2^e weights @ basis, with orthonormal rows in basis. Also the relative error, and e."""

    def work(x: Tall) -> tuple[NDArray, NDArray, float, int]:
        state = Progress(matrix.shape, accuracy)
        if matrix.size > _SMALL and not accuracy.plain:
            rest, state = _shrink(x, state, as_rng(rng))
        else:
            rest = _split_directly(x, state, 1)
        return rest.read(slice(None)), state.cores[0][..., 0], state.error, x.exponent

    with serial_blas():
        return in_range(work, Tall(matrix), "array") or (np.zeros((len(matrix), 1)), np.eye(1, matrix.shape[1]), 0.0, 0)


def decompose(array: NDArray, accuracy: Accuracy, rng: Any, name: str = "array") -> tuple[Packed, float]:
    """The train of an array, and its relative error."""
    if array.flags.f_contiguous and not array.flags.c_contiguous:
        return mirrored(*decompose(array.T, accuracy, rng, name))
    array, shape = np.ascontiguousarray(array), array.shape
    if shape[-1] > 4 * shape[0] and shape[-1] ** 2 > array.size > 16 * _SMALL:  # X is tall only from the other end
        digits = [(size, stride // array.itemsize) for size, stride in zip(shape, array.strides)]
        return mirrored(*_decompose_flat(Reordered(array.ravel(), digits[::-1], 1), shape[::-1], accuracy, rng, name))
    return _decompose_flat(array, shape, accuracy, rng, name)


def mirrored(packed: Packed, error: float) -> tuple[Packed, float]:
    return pack(mirror(packed.cores()), packed.exponent), error


def _decompose_flat(
    array: NDArray | Reordered, shape: Sequence[int], accuracy: Accuracy, rng: Any, name: str
) -> tuple[Packed, float]:
    x = Tall(array.reshape(-1, shape[-1]))
    with serial_blas() if array.size > _SMALL else nullcontext():
        found = in_range(lambda x: finish(x, Progress(shape, accuracy), x.exponent, rng), x, name)
    return found or zeros(shape, working_dtype(array))


def decompose_matrix(
    matrix: NDArray, rows: Sequence[int], columns: Sequence[int], accuracy: Accuracy, rng: Any
) -> tuple[Packed, float]:
    """The train over the modes (I_n J_n) of a matrix, and its relative error."""
    shape = np.multiply(rows, columns).tolist()
    return _decompose_flat(Reordered.paired(matrix, rows, columns), shape, accuracy, rng, "matrix")
