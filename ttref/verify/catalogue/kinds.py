"""The kinds of train that every function on trains is tried on."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ttref import reference as ref
from ttref.verify.case import Size
from ttref.verify.inputs import Train, build, scaled

# Equal sizes let an error of order pass in silence, and suit the libraries that have only one mode size.
EVEN, UNEVEN = Size((3, 3, 3, 3), 3), Size((3, 4, 2, 5), 3)


def train(size: Size, structure: str = "generic", dtype: Any = float, seed: int = 0) -> Train:
    """A train whose ranks are `size.rank`, and at every third bond one more."""
    ranks = [size.rank + (n % 3 == 1 and 1 < size.rank < 64) for n in range(len(size.shape) - 1)]
    return build(structure, size.shape, ranks, dtype, seed)


def ones(size: Size, entry: Any = 1.0) -> Train:
    return [np.full((1, mode, 1), entry) for mode in size.shape]


def _shared(size: Size, seed: int) -> Train:
    """The same array at every place where it fits."""
    cores, known = build("generic", *size, seed=seed), dict[tuple[int, ...], np.ndarray]()
    return [known.setdefault(core.shape, core) for core in cores]


def _integers(size: Size, seed: int) -> Train:
    return [np.random.default_rng(seed + n).integers(1, 6, core.shape) for n, core in enumerate(train(size))]


class Kind(NamedTuple):
    """`make(size, seed)` gives cores, of norm about `scale`."""

    size: Size
    make: Callable[[Size, int], Train]
    level: str = "basic"
    scale: float = 1.0
    shrinks: bool = True

    @property
    def is_small(self) -> bool:
        """Whether its dense form is."""
        return np.log2(self.size.shape).sum() <= 20


def _structured(size: Size, structure: str = "generic", dtype: Any = float, **options: Any) -> Kind:
    return Kind(size, lambda size, seed: train(size, structure, dtype, seed), **options)


def _scale(factor: float, level: str = "basic") -> Kind:
    return Kind(EVEN, lambda size, seed: scaled(train(size, seed=seed), factor, len(size.shape) // 2), level, factor)


KINDS = {
    "even": _structured(EVEN),
    "uneven": _structured(UNEVEN),
    "complex": _structured(EVEN, dtype=complex),
    "complex-uneven": _structured(UNEVEN, dtype=complex),
    "order-1": _structured(Size((4,), 1)),
    "order-2": _structured(Size((4, 4), 2)),
    "order-3": _structured(Size((5, 5, 5), 4)),
    "binary": _structured(Size((2,) * 9, 2)),
    "size-1-modes": _structured(Size((1, 3, 1, 4, 1), 2), shrinks=False),
    "one-entry": _structured(Size((1, 1, 1), 1), shrinks=False),
    "rank-1": _structured(EVEN, "rank one"),
    "excess-rank": _structured(Size((2, 2, 2, 2), 9)),
    "redundant": _structured(Size((3,) * 5, 4), "rank deficient"),
    "complex-redundant": _structured(Size((3,) * 5, 4), "rank deficient", complex),
    "large-modes": _structured(Size((300, 20, 70), 3)),
    "rank-64": _structured(Size((8,) * 5, 64)),
    "order-60": _structured(Size((2,) * 60, 2)),
    "zero": _structured(EVEN, "zero"),
    "bad-gauge": _structured(EVEN, "bad gauge"),
    "fortran-order": Kind(EVEN, lambda size, seed: list(map(np.asfortranarray, train(size, seed=seed)))),
    "shared-core": Kind(Size((3,) * 5, 3), _shared),
    "integers": Kind(EVEN, _integers),
    "orthogonal": Kind(EVEN, lambda size, seed: ref.orthogonalize(train(size, seed=seed), 0)),
    **{f"scale-{factor:.0e}": _scale(factor) for factor in (1e-30, 1e-15, 1e6, 1e30)},
    **{f"scale-{factor:.0e}": _scale(factor, "hard") for factor in (1e-200, 1e200)},
    "order-2000": _structured(Size((2,) * 2000, 2), level="hard"),
}
