"""Cases for `from_dense`, `round` and `cross`."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ttref import reference as ref
from ttref.verify.case import Case, Size
from ttref.verify.catalogue.kinds import EVEN, KINDS, ones, train
from ttref.verify.inputs import Train, gaussian, regauged, rotated, scaled, weighted

_DEEP = Size((4,) * 6, 14)


def _graded(size: Size, dtype: Any = float, decades: int = 14) -> Train:
    rng, ranks = np.random.default_rng(0), [1, *[size.rank] * (len(size.shape) - 1), 1]
    return rotated(rng, weighted(lambda rank: np.logspace(0, -decades, rank), rng, size.shape, ranks, dtype))


def _noisy(level: float, seed: int, size: Size) -> Train:
    """Rank 1 and a flat tail, so that each bond can spend all of its share."""
    rng = np.random.default_rng(seed)
    noise = ref.from_dense(gaussian(rng, size.shape))
    return rotated(rng, ref.add(train(size._replace(rank=1), seed=seed), scaled(noise, level / ref.norm(noise))))


def _one_flaw_at_each_bond(size: Size) -> Train:
    """A product state, and for each bond a term that only this bond carries, just above its share of 0.01."""
    cores = [np.zeros((3, mode, 3)) for mode in size.shape]
    for core in cores:
        core[0, 0, 0] = core[2, 0, 2] = core[1, 1, 2] = 1
        core[0, 1, 1] = 0.0102 / np.sqrt(max(len(cores) - 1, 1))
    cores[0] = cores[0][:1]
    return [*cores[:-1], cores[-1][..., ::2].sum(axis=-1, keepdims=True)]


def _spectrum(*values: float) -> Callable[[Any], Train]:
    """A matrix with these singular values, in no special basis."""
    u, v = np.linalg.qr(gaussian(np.random.default_rng(0), (2, len(values), len(values))))[0]
    return lambda _: rotated(np.random.default_rng(1), [(u * values)[None], v[..., None]])


def _turned(small: float, _: None) -> Train:
    turn = np.array([[0.6, 0.8], [-0.8, 0.6]])
    return [np.eye(2)[None], (turn.T * [1, small] @ turn)[..., None]]


def _identity_in_a_bad_gauge(small: float, _: None) -> Train:
    return [np.diag([1, small])[None], np.diag([1, 1 / small])[..., None]]


def _with_product_state(size: Size) -> Train:
    return ref.add(train(size), scaled(train(size, "rank one", seed=1), 1e-6))


def _spike(shape: tuple[int, ...], height: float) -> Train:
    return scaled([np.eye(mode)[(3 * n + 1) % mode][None, :, None] for n, mode in enumerate(shape)], height)


def _smooth(size: Size, dtype: Any = float) -> Train:
    total: Any = sum(np.ix_(*(np.arange(mode) * (1 + n / 3) for n, mode in enumerate(size.shape))))
    return ref.from_dense(1 / (total + (2 + 3j if dtype is complex else 2)), rtol=1e-14)


def _trains() -> Iterator[tuple[str, Callable[[Any], Train], float, Size | None, str]]:
    """A label, the train, its rtol, its size and the level."""
    for label, kind in KINDS.items():
        make = partial(lambda kind, size: kind.make(size or kind.size, 0), kind)
        yield label, make, 1e-10 if kind.level == "basic" else 1e-8, kind.size if kind.shrinks else None, kind.level
    for rtol in (1e-1, 1e-3, 1e-6, 1e-9, 1e-12):
        yield f"graded-{rtol:.0e}", _graded, rtol, _DEEP, "basic"
        yield f"complex-graded-{rtol:.0e}", partial(_graded, dtype=complex), rtol, _DEEP, "basic"
    for factor in (1e-200, 1e-30, 1e-6, 1e3, 1e6, 1e30, 1e200):
        for end, n in (("first", 0), ("last", -1)):
            make = partial(lambda factor, n, size: scaled(_graded(size), factor, n % len(size.shape)), factor, n)
            yield f"graded-{end}-times-{factor:.0e}", make, 1e-6, _DEEP, "basic" if 1e-99 < factor < 1e99 else "hard"
    for seed, rtol in enumerate((0.3, 0.1, 0.03, 1e-4)):
        yield f"noise-{rtol:.0e}", partial(_noisy, 1.6 * rtol, seed), rtol, _DEEP, "basic"
    yield "flat-tail", partial(_noisy, 0.02, 0), 0.01, Size((64, 64), 64), "basic"
    yield "noise-below-rtol", partial(_noisy, 1e-7, 0), 1e-4, _DEEP, "basic"
    yield (
        "full-rank",
        lambda size: ref.from_dense(gaussian(np.random.default_rng(0), size.shape)),
        1e-12,
        _DEEP,
        "basic",
    )
    for order in (3, 12):
        yield f"a-flaw-at-each-of-{order - 1}-bonds", _one_flaw_at_each_bond, 0.01, Size((2,) * order, 3), "basic"
    for small in (1e-9, 1e-10):
        yield f"small-direction-{small:.0e}", partial(_turned, small), 1e-12, None, "basic"
    yield "tiny-direction", _spectrum(1, 1e-4, 2e-11), 1e-12, None, "basic"
    yield "three-scales", _spectrum(1, 1e-3, 1e-6), 1e-4, None, "basic"
    yield "equal-values", _spectrum(*[1] * 8), 0.55, None, "basic"
    yield "just-above-rtol", _spectrum(1, 1.05e-3), 1e-3, None, "basic"
    yield "loose", train, 0.9, EVEN, "basic"


def _for_round() -> Iterator[tuple[str, Callable[[Any], Train], float, Size | None, str]]:
    yield "x-plus-x", lambda size: ref.add(train(size), train(size)), 1e-12, EVEN, "basic"
    yield "x-minus-x", lambda size: ref.add(train(size), scaled(train(size), -1)), 1e-8, EVEN, "basic"
    yield "zero-plus-x", lambda size: ref.add(train(size, "zero"), train(size)), 1e-10, EVEN, "basic"
    for small in (1e-10, 1e10):
        yield f"identity-gauge-{small:.0e}", partial(_identity_in_a_bad_gauge, small), 1e-6, None, "basic"
    yield "graded-bad-gauge", lambda size: regauged(np.random.default_rng(0), _graded(size)), 1e-6, _DEEP, "basic"
    yield "long-graded", partial(_graded, decades=5), 1e-3, Size((2,) * 40, 12), "basic"
    yield "rank-64-graded", _graded, 1e-7, Size((8,) * 6, 64), "basic"
    yield "hidden-product-state", _with_product_state, 1e-9, Size((2,) * 200, 2), "basic"
    for label, entry in (("huge", 1.0), ("tiny", 0.1)):
        make = partial(lambda entry, size: ref.add(ones(size, entry), ones(size, entry)), entry)
        yield f"2000-cores-{label}-norm", make, 1e-8, Size((10,) * 2000, 1), "hard"


def _dense(make: Callable[[Any], Train], rtol: float, size: Size | None) -> tuple:
    cores = make(size)
    array = np.ascontiguousarray(ref.to_dense(cores))
    return np.asfortranarray(array) if all(core.flags.f_contiguous for core in cores) else array, rtol


def _given(make: Callable[[Any], Train], rtol: float, size: Size | None) -> tuple:
    return make(size), rtol


def _sampled(make: Callable[[Any], Train], rtol: float, size: Size | None) -> tuple:
    f = make(size)
    return f, tuple(core.shape[1] for core in f), rtol


def _spike_in_a_signal(_: None) -> tuple:
    signal = np.sin(30 * np.linspace(0, 1, 2**18) ** 2)
    signal[171_717] += 1
    return signal.reshape([2] * 18), 1e-8


def _cross_cases() -> Iterator[Case]:
    labels = "even uneven complex order-1 order-2 binary size-1-modes rank-1 zero scale-1e-30 scale-1e+30 scale-1e-200"
    for label, make, _, size, level in _trains():
        if label in labels.split():
            yield Case("cross", label, partial(_sampled, make, 1e-8), size, level)
    for rtol in (1e-3, 1e-7, 1e-11):
        yield Case("cross", f"smooth-{rtol:.0e}", partial(_sampled, _smooth, rtol), Size((12,) * 4, 1))
    yield Case("cross", "complex-smooth", partial(_sampled, partial(_smooth, dtype=complex), 1e-7), Size((12,) * 4, 1))
    yield Case("cross", "rank-12", partial(_sampled, train, 1e-8), Size((6,) * 6, 11))
    spiked = partial(_sampled, lambda _: ref.add(ones(Size((4,) * 6, 1)), _spike((4,) * 6, 100)), 1e-6)
    yield Case("cross", "spike", spiked, level="advisory")


def cases() -> Iterator[Case]:
    for label, make, rtol, size, level in _trains():
        if label not in ("order-60", "order-2000", "bad-gauge", "shared-core", "orthogonal") and "-last-" not in label:
            yield Case("from_dense", label, partial(_dense, make, rtol), size, level)
    yield Case("from_dense", "spike-in-a-signal", _spike_in_a_signal)
    for label, make, rtol, size, level in (*_trains(), *_for_round()):
        yield Case("round", label, partial(_given, make, rtol), size, level)
    yield from _cross_cases()
