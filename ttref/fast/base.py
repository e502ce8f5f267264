"""What vectors and matrices in TT form share: storage, arithmetic, norms and rounding."""

import math
import numbers
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ttref.diagrams import Diagram, train_diagram
from ttref.fast import evaluation, plain, rounding
from ttref.fast.checks import as_accuracy, as_finite, as_numeric, as_position, check_dense_size, check_type
from ttref.fast.packed import Packed, ldexp, magnitude, make_layout, pack, spread, tamed, to_number
from ttref.kernels.exact import add_blocks, kron_slices

Modes = tuple[tuple[int, ...], ...]


def _checked_cores(cores: Iterable[ArrayLike], axes: str) -> list[NDArray]:
    if not isinstance(cores, Iterable):
        raise TypeError(f"cores must be a sequence of arrays {axes}, not {type(cores).__name__}")
    arrays = [as_numeric(core, f"cores[{n}]") for n, core in enumerate(cores)]
    if not arrays:
        raise ValueError("cores is empty; a train needs at least one")
    for n, core in enumerate(arrays):
        if core.ndim != axes.count(",") + 1 or core.size == 0:
            raise ValueError(f"cores[{n}] has shape {core.shape}; it must be {axes}, with no empty axis")
        if n and arrays[n - 1].shape[-1] != len(core):
            raise ValueError(
                f"ranks do not chain: cores[{n - 1}] ends with rank {arrays[n - 1].shape[-1]}, "
                f"but cores[{n}] starts with rank {len(core)}"
            )
    if len(arrays[0]) != 1 or arrays[-1].shape[-1] != 1:
        raise ValueError(f"the outer ranks of cores must be 1, not {len(arrays[0])} and {arrays[-1].shape[-1]}")
    return arrays


def brief(values: Sequence[int]) -> str:
    """A tuple, with the middle of a long one left out."""
    if len(values) <= 24:
        return str(tuple(values))
    return f"({', '.join(map(str, values[:8]))}, ...{len(values) - 16} more..., {', '.join(map(str, values[-8:]))})"


class Train:
    """An immutable train of cores."""

    _AXES: ClassVar[str]
    __array_ufunc__ = None  # so that NumPy leaves `np.float64(2) * x` to us

    def __init__(self, cores: Iterable[ArrayLike], *, error: float = 0.0) -> None:
        arrays = _checked_cores(cores, self._AXES)
        if not 0 <= error < math.inf:
            raise ValueError(f"error must be finite and not negative, not {error}")
        self._given: Packed | None = pack(arrays)
        self._packed = tamed(self._given)
        self._modes: Modes = tuple(zip(*(core.shape[1:-1] for core in arrays)))
        self._error = float(error)

    @classmethod
    def _wrap(cls, packed: Packed, modes: Modes, error: float = 0.0) -> Self:
        """A train that takes over a well-scaled buffer."""
        train = cls.__new__(cls)
        train._packed, train._modes, train._error = packed, modes, error
        train._given = spread(packed) if packed.exponent > 700 * len(packed.layout) else None  # overflow raises now
        return train

    @classmethod
    def _from_scaled(cls, cores: Sequence[NDArray], exponent: int, error: float = 0.0) -> Self:
        """2^exponent times the train of these cores, which are known to chain."""
        return cls._wrap(tamed(pack(cores, exponent)), tuple(zip(*(core.shape[1:-1] for core in cores))), error)

    def _shaped(self, packed: Packed) -> list[NDArray]:
        return [core.reshape(len(core), *sizes, -1) for core, *sizes in zip(packed.cores(), *self._modes)]

    def _scaled_cores(self) -> tuple[list[NDArray], int]:
        """Well-scaled cores, and the power of two that multiplies them."""
        return self._shaped(self._packed), self._packed.exponent

    @cached_property
    def _cores(self) -> tuple[NDArray, ...]:
        packed = self._given or spread(self._packed)
        frozen = np.frombuffer(packed.data.data.toreadonly(), packed.data.dtype)
        return tuple(self._shaped(packed._replace(data=frozen)))

    @property
    def cores(self) -> tuple[NDArray, ...]:
        """The cores, read-only."""
        return self._cores

    @property
    def ranks(self) -> tuple[int, ...]:
        """R_0 to R_N; the first and the last are 1."""
        return (1, *self._packed.layout[:, 3].tolist())

    @property
    def dtype(self) -> np.dtype:
        """float64 or complex128."""
        return self._packed.data.dtype

    @property
    def size(self) -> int:
        """The number of entries, exactly, however large."""
        return math.prod(self._packed.layout[:, 2].tolist())

    @property
    def storage(self) -> int:
        """The numbers that the cores hold."""
        return self._packed.data.size

    @property
    def error(self) -> float:
        """The relative Frobenius error of the compression that made this train; 0 if none did."""
        return self._error

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cores,), {"_error": self._error}

    def _describe_shape(self) -> str:
        return " x ".join(map(brief, self._modes))

    def __repr__(self) -> str:
        ranks = brief(self.ranks) + (f", max_rank={max(self.ranks)}" if len(self.ranks) > 24 else "")
        return (
            f"{type(self).__name__}(shape={self._describe_shape()}, ranks={ranks}, "
            f"storage={self.storage}, dtype={self.dtype})"
        )

    def diagram(self) -> Diagram:
        """The train in the paper's notation, as a notebook shows it.

        >>> ttref.gallery.ones([2, 3]).diagram().svg[:4]
        '<svg'
        """
        return train_diagram(self.cores, repr(self))

    def _repr_svg_(self) -> str:
        return self.diagram().svg

    def _check_like(self, other: Any, name: str) -> None:
        check_type(other, type(self), name)
        if self._modes != other._modes:
            raise ValueError(f"shapes do not match: {self._describe_shape()} and {other._describe_shape()} ({name})")

    def __add__(self, other: Self) -> Self:
        """The exact sum; ranks add."""
        if not isinstance(other, Train):
            return NotImplemented
        self._check_like(other, "the second term")
        x, y = (train._given or spread(train._packed) for train in (self, other))
        shapes = x.layout[:, 1:] + y.layout[:, 1:] * (1, 0, 1)
        shapes[0, 0] = shapes[-1, 2] = 1
        total = Packed(np.zeros(shapes.prod(axis=1).sum(), np.result_type(x.data, y.data)), make_layout(shapes))
        for term, is_last in ((x, False), (y, True)):
            add_blocks(term.astype(total.data.dtype).data, term.layout, is_last, total.data, total.layout)
        if len(shapes) == 1 and not np.isfinite(total.data).all():
            raise OverflowError("the sum is beyond float64")
        return self._wrap(tamed(total), self._modes)

    def __sub__(self, other: Self) -> Self:
        return self + -other if isinstance(other, Train) else NotImplemented

    def __neg__(self) -> Self:
        return self * -1.0

    def _times(self, number: Any, divide: bool) -> Self:
        if not isinstance(number, numbers.Number | np.bool_ | np.ndarray) or getattr(number, "shape", ()) != ():
            return NotImplemented
        value: Any = float(number) if isinstance(number, numbers.Real) else number
        factor = as_finite(value, "the factor")
        if divide and factor == 0:
            raise ZeroDivisionError("cannot divide a train by zero")
        power = math.frexp(magnitude(factor))[1]
        data, layout, exponent = self._packed
        data = data.astype(np.result_type(data, factor))
        first = data[: layout[0, 2] * layout[0, 3]]
        (np.divide if divide else np.multiply)(first, ldexp(factor, -power), out=first)
        return self._wrap(tamed(Packed(data, layout, exponent + (-power if divide else power))), self._modes)

    def __mul__(self, other: Self | complex) -> Self:
        """A multiple, or the exact Hadamard product, whose ranks multiply."""
        if not isinstance(other, Train):
            return self._times(other, divide=False)
        self._check_like(other, "the second factor")
        x, y = self._packed, other._packed
        shapes = x.layout[:, 1:] * (y.layout[:, 1:] * (1, 0, 1) + (0, 1, 0))
        size = sum(map(math.prod, shapes.tolist()))
        check_dense_size(size, "the cores of the exact product (ttref.hadamard compresses it instead)")
        dtype = np.result_type(x.data, y.data)
        result = Packed(np.empty(size, dtype), make_layout(shapes), x.exponent + y.exponent)
        kron_slices(x.astype(dtype).data, x.layout, y.astype(dtype).data, y.layout, result.data, result.layout)
        return self._wrap(tamed(result), self._modes)

    def __rmul__(self, number: complex) -> Self:
        return self._times(number, divide=False)

    def __truediv__(self, number: complex) -> Self:
        return self._times(number, divide=True)

    def conj(self) -> Self:
        """The complex conjugate. O(N I R^2).

        >>> ttref.TT([np.full((1, 1, 1), 1 + 2j)]).conj().to_dense()
        array([1.-2.j])
        """
        return self._wrap(self._packed._replace(data=self._packed.data.conj()), self._modes)

    def _scaled_sum(self) -> tuple[complex, int]:
        ones = tamed(pack([np.ones((1, size, 1), self.dtype) for size in self._packed.layout[:, 2]]))
        return evaluation.inner(ones, self._packed)

    def sum(self) -> Any:
        """The sum of all entries. O(N I R^2).

        >>> ttref.gallery.ones([2] * 10).sum()
        1024.0
        """
        return to_number(*self._scaled_sum(), "the sum")

    def mean(self) -> Any:
        """The mean of all entries, even where their number is beyond float64. O(N I R^2).

        >>> round(ttref.gallery.polynomial(60, [0, 1]).mean(), 9)
        0.5
        """
        (total, exponent), size = self._scaled_sum(), self.size
        return to_number(total / (size / 2 ** size.bit_length()), exponent - size.bit_length(), "the mean")

    def norm(self) -> float:
        """The Frobenius norm, by orthogonalisation, so that it is right for a small difference too. O(N I R^3).

        >>> round(ttref.gallery.ones([4] * 10).norm(), 9)
        1024.0
        """
        return to_number(*rounding.scaled_norm(self._packed), "the norm")

    def log_norm(self) -> float:
        """The natural logarithm of the norm, which neither overflows nor underflows; -inf for zero. O(N I R^3).

        >>> round(ttref.gallery.ones([100] * 1000).log_norm(), 6)  # of 10^1000
        2302.585093
        """
        norm, exponent = rounding.scaled_norm(self._packed)
        return math.log(norm) + exponent * math.log(2) if norm else -math.inf

    def round(self, *, rtol: float | None = None, max_rank: int | None = None, method: str = "auto") -> Self:
        """The train at lower ranks, within relative Frobenius error `rtol` unless `max_rank` binds. O(N I R^3).

        >>> x = ttref.gallery.random([4] * 4, 2)
        >>> (x + x).ranks, (x + x).round(rtol=1e-10).ranks
        ((1, 4, 4, 4, 1), (1, 2, 2, 2, 1))
        """
        packed, error = rounding.round_packed(self._packed, as_accuracy(rtol, max_rank, method))
        return self._wrap(packed, self._modes, error)

    def orthogonalize(self, center: int, *, method: str = "auto") -> Self:
        """The same tensor with left-orthogonal cores (37) before `center` and right-orthogonal ones (38) after it.

        Ranks may shrink, where a core's columns are dependent. A norm beyond 1e±270 is spread over all cores, which
        leaves them orthogonal only up to a factor. O(N I R^3).

        >>> x = ttref.gallery.ones([4, 4, 4]).orthogonalize(1)
        >>> [round(float(np.linalg.norm(core)), 9) for core in x.cores]
        [1.0, 8.0, 1.0]
        """
        center = as_position(center, len(self._packed.layout), "center")
        route = plain if as_accuracy(None, None, method).plain else rounding
        packed = route.orthogonalize(self._packed, center)
        result = self._wrap(packed, self._modes)
        if packed.exponent:
            cores = packed.cores()
            cores[center] = ldexp(cores[center], packed.exponent)
            if 1e-270 < magnitude(cores[center]).max() < 1e270:
                result._given = pack(cores)
        return result
