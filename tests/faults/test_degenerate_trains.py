"""Zero, one or two modes, modes of size one, and ranks larger than the shape allows."""

import math

import numpy as np
import pytest
from operations import COMPRESSIONS, check, each_operation, operands
from oracles import METHODS, assert_close

from ttref import TT
from ttref.verify.inputs import build, scaled


@each_operation
@pytest.mark.parametrize("zeroed", [[0], [1], [2], [0, 1, 2]], ids=str)
def test_zero_cores(name, zeroed):
    x, y, A = operands((3, 3, 3))
    for n in zeroed:
        x[n], A[n] = 0 * x[n], 0 * A[n]
    result = check(name, x, y, A)
    if name in COMPRESSIONS:
        assert (result.ranks, result.error, result.norm()) == ((1, 1, 1, 1), 0, 0)


def test_zero_has_no_direction():
    zero = TT.from_dense(np.zeros((3, 3, 3)))
    assert zero.log_norm() == -math.inf
    with pytest.raises((ZeroDivisionError, ValueError)):
        zero / zero.norm()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rank", [3, 40])
def test_adding_zero_or_itself_leaves_the_ranks(rank, method):
    cores = build("generic", (7,) * 6, [3, rank, rank, rank, 3])
    x = TT(cores)
    expected = x.round(method="svd").ranks
    assert expected == (1, 3, min(rank, 21), rank, min(rank, 21), 3, 1)
    for other in TT(scaled(cores, 0)), 0 * x, x:
        assert (other + x).round(method=method).ranks == (x + other).round(method=method).ranks == expected


@each_operation
@pytest.mark.parametrize("shape", [(1,), (2,), (2, 3), (1, 1, 1), (1, 3, 1, 4, 1), (3, 1, 3)], ids=str)
def test_few_modes_and_modes_of_size_one(name, shape):
    check(name, *operands(shape))


def test_a_vector_stays_in_one_core():
    x = TT.from_dense([3, 4])
    assert_close(x.norm(), 5)
    assert [core.tolist() for core in (x + x).cores] == [[[[6], [8]]]]


def test_a_matrix_has_its_rank():
    assert TT.from_dense([[1, 3], [2, 4]]).ranks == (1, 2, 1)


@each_operation
def test_impossible_ranks(name):
    result = check(name, *operands((2, 2, 2, 2), rank=17))
    if name in COMPRESSIONS:
        assert result.ranks == ((1, 4, 16, 4, 1) if name.startswith("matrix") else (1, 2, 4, 2, 1))
