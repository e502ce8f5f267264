"""Extreme scales, lopsided gauges, and trains so long that norms leave float64 and sizes leave int64."""

import math

import numpy as np
import pytest
from operations import COMPRESSIONS, check, each_operation, operands, run
from oracles import METHODS, assert_close

import ttref
from ttref import TT, TTMatrix
from ttref.verify.inputs import build, scaled

each_method = pytest.mark.parametrize("method", METHODS)
each_scale = pytest.mark.parametrize("scale", [1e-200, 1e-15, 1e6, 1e200])


@each_operation
@each_scale
@pytest.mark.parametrize("shape", [(2, 2), (2, 3, 2, 3)], ids=str)
def test_scale_changes_neither_accuracy_nor_ranks(name, scale, shape):
    x, y, A = operands(shape)
    factor_of_A = scale if name.startswith("matrix") else 1
    result = check(name, scaled(x, scale), y, scaled(A, factor_of_A))
    if name in COMPRESSIONS:
        assert result.ranks == run(name, x, y, A).ranks


@each_method
@each_scale
def test_scaled_diagonal(scale, method):
    x = TT.from_dense(scale * np.diag([2, 1]), rtol=1e-6, method=method).round(rtol=1e-6, method=method)
    assert x.ranks == (1, 2, 1)
    assert_close(x.norm(), scale * math.sqrt(5))


@each_operation
@pytest.mark.parametrize("gauge", [1e-10, 1e10, 1e-100, 1e100])
def test_a_lopsided_gauge_of_the_identity(name, gauge):
    x = [np.diag([1, gauge]).reshape(1, 2, 2), np.diag([1, 1 / gauge]).reshape(2, 2, 1)]
    A = [np.einsum("piq,ij->pijq", core, np.eye(2)) for core in x]
    check(name, x, x, A)


@each_operation
@pytest.mark.parametrize("gauge", [1e-120, 1e120])
def test_scale_moved_from_one_core_to_another(name, gauge):
    x, y, A = operands()
    check(name, [gauge * x[0], x[1], x[2] / gauge], y, [A[0] / gauge, gauge * A[1], A[2]])


def constant(value, size, order):
    return TT([np.full((1, size, 1), value)] * order)


def log_entry(x):
    """The log of the first entry of a rank-one train."""
    return sum(math.log(abs(core[0, 0, 0])) for core in x.cores)


def test_a_norm_whose_square_overflows():
    assert_close(constant(1, 2, 2000).norm(), 2.0**1000, steps=2000)


@pytest.mark.parametrize(("value", "digits"), [(1, 1000), (0.1, -1000)])
def test_a_norm_beyond_float64(value, digits):
    x = constant(value, 10, 2000)
    for train in x, x.orthogonalize(0), x.orthogonalize(1000, method="svd"), x.transpose([1, 0, *range(2, 2000)]):
        assert_close(train.log_norm(), digits * math.log(10), steps=100)
    if digits > 0:
        with pytest.raises(OverflowError, match="log_norm"):
            x.norm()


@each_method
@pytest.mark.parametrize("value", [1, 0.1])
def test_compressing_a_train_whose_norm_is_beyond_float64(value, method):
    x, ones = constant(value, 10, 2000), constant(1, 10, 2000)
    for twice in [
        (x + x).round(method=method),
        ttref.hadamard(x, ones + ones, method=method),
        ttref.matmul(TTMatrix.eye(x.shape), x + x, method=method),
    ]:
        assert set(twice.ranks) == {1}
        assert abs(log_entry(twice) - log_entry(x) - math.log(2)) < 1e-9
        if value == 1:
            assert_close(twice[(3,) * 2000], 2.0, steps=2000)


@pytest.mark.parametrize("first", [2.0, 0.5])
def test_partial_products_may_leave_float64_if_the_result_does_not(first):
    x = TT([np.full((1, 1, 1), value) for value in [first] * 1500 + [1 / first] * 1500])
    index = np.zeros((1, 3000), int)
    results = {
        "norm": x.norm(),
        "sum": x.sum(),
        "mean": x.mean(),
        "vdot": -ttref.vdot(x, -x),
        "trace": TTMatrix.diag(x).trace(),
        "item": x[(0,) * 3000],
        "entries": x.entries(index)[0],
    }
    assert results == pytest.approx(dict.fromkeys(results, 1.0), rel=1e-11)


def test_sizes_beyond_int64():
    x = constant(1, 2, 70)
    assert (x.size, x.sum(), x.mean()) == (2**70, 2**70, 1)
    assert (TTMatrix.eye(x.shape).shape, TTMatrix.eye(x.shape).trace()) == ((2**70, 2**70), 2**70)
    assert constant(1, 10, 2000).mean() == pytest.approx(1, rel=1e-11)


def test_a_flat_index_beyond_int64_round_trips():
    digits = ttref.unravel_index(2**64 + 1, (2,) * 70)
    assert "".join(map(str, np.ravel(digits))) == format(2**64 + 1, "070b")
    assert ttref.ravel_index(digits, (2,) * 70) == 2**64 + 1


@each_method
def test_rank_one_work_on_sixty_modes_stays_rank_one(method):
    x = TT(build("rank one", (2,) * 60, 1))
    A = TTMatrix([np.array([[0.6, 0.8], [-0.8, 0.6]]).reshape(1, 2, 2, 1)] * 60)
    products = [A @ x, ttref.matmul(A, x, method=method), ttref.matmul(A, A, method=method)]
    others = [ttref.hadamard(x, x, method=method), x.transpose(range(59, -1, -1)), ttref.frame(x, 30)]
    assert all(set(result.ranks) == {1} for result in products + others)
    assert_close(products[1].norm(), 1.0, steps=60)
    assert ttref.project(A, x, 30, normal=True).to_dense().shape == (2, 2)
