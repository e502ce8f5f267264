"""Hypothesis strategies for trains, as lists of cores. Hypothesis picks the structure, and a seed the values."""

from collections.abc import Iterable, Sequence

from hypothesis import strategies as st

from ttref.verify.inputs import ORDINARY, STRUCTURES, Train, as_matrix, build

__all__ = ["ORDINARY", "STRUCTURES", "dtypes", "matrices", "seeds", "shapes", "trains"]

dtypes = st.sampled_from([float, complex])
seeds = st.integers(0, 2**32 - 1)


def shapes(order: int | None = None, largest: int = 4) -> st.SearchStrategy[tuple[int, ...]]:
    """Mode sizes from 1 to `largest`, for `order` modes or for 1 to 4."""
    return st.lists(st.integers(1, largest), min_size=order or 1, max_size=order or 4).map(tuple)


@st.composite
def trains(
    draw: st.DrawFn, shape: Sequence[int] | None = None, structures: Iterable[str] = STRUCTURES, max_rank: int = 4
) -> Train:
    """Real and complex trains. `ORDINARY` leaves out the `STRUCTURES` of scale 1e±200."""
    shape = shape or draw(shapes())
    ranks = [draw(st.integers(1, max_rank), label="rank") for _ in shape[1:]]
    return build(draw(st.sampled_from(list(structures)), label="structure"), shape, ranks, draw(dtypes), draw(seeds))


@st.composite
def matrices(
    draw: st.DrawFn,
    rows: Sequence[int] | None = None,
    cols: Sequence[int] | None = None,
    structures: Iterable[str] = STRUCTURES,
) -> Train:
    """TT-matrices, as `trains`."""
    rows = rows or draw(shapes(len(cols) if cols else None, largest=3))
    cols = cols or draw(shapes(len(rows), largest=3))
    return as_matrix(draw(trains([i * j for i, j in zip(rows, cols)], structures, max_rank=3)), rows)
