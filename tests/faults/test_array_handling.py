"""Complex numbers, other dtypes, memory layouts, and arrays that the caller still holds."""

import contextlib
import copy
import math

import numpy as np
import pytest
from operations import OPERATIONS, check, each_operation, every_index, operands
from oracles import METHODS, assert_close, assert_compressed, dense, smooth

import ttref
from ttref import TT, TTMatrix
from ttref.verify.inputs import build


@each_operation
@pytest.mark.parametrize("complex_ones", ["x", "y", "A", "xyA"])
def test_complex_operands(name, complex_ones):
    check(name, *(operands(dtype=complex if label in complex_ones else float)[k] for k, label in enumerate("xyA")))


def test_conjugation_by_hand():
    array = np.array([[1, 1j], [2j, 3]])
    x = TT.from_dense(array)
    assert_close(x.norm(), math.sqrt(15))
    assert_close(dense(x.round().cores), array)
    assert_close(ttref.vdot(1j * x, x), -15j)


@each_operation
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int8, np.int64, np.float16, np.float32, np.complex64])
def test_other_dtypes_are_promoted_before_any_arithmetic(name, dtype):
    check(name, *([np.round(40 * np.abs(core)).clip(0, 120).astype(dtype) for core in cores] for cores in operands()))


@pytest.mark.parametrize("dtype", [bool, np.int8, np.int64])
@pytest.mark.parametrize("order", [3, 66])
def test_integer_ones(order, dtype):
    x = TT([np.ones((1, 2, 1), dtype)] * order)
    assert x.dtype == np.float64
    for norm in x.norm(), x.orthogonalize(1).norm(), math.sqrt(ttref.vdot(x, x)):
        assert_close(norm, 2 ** (order / 2), steps=order)


@pytest.mark.parametrize("method", METHODS)
def test_single_precision_input_is_taken_as_exact(method):
    array = dense(build("rank one", (4,) * 4, 1)).astype(np.float32)
    assert_compressed(TT.from_dense(array, rtol=1e-10, method=method), array, rtol=1e-10)
    assert max(TT.from_dense(array, rtol=1e-6, method=method).ranks) == 1


LAYOUTS = {
    "Fortran": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "read-only": lambda array: np.broadcast_to(array, array.shape),
    "byte-swapped": lambda array: array.astype(array.dtype.newbyteorder()),
}
each_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


@each_operation
@each_layout
def test_layout_of_cores(name, layout):
    check(name, *([layout(core) for core in cores] for cores in operands()))


@each_layout
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(3, 4, 5), (8,) * 6])
def test_dense_input_in_any_layout_is_read_rightly_and_left_alone(shape, method, layout):
    array = layout(smooth(shape))
    x = TT.from_dense(array, rtol=1e-9, method=method)
    assert np.array_equal(array, smooth(shape))
    assert_compressed(x, smooth(shape), rtol=1e-9)


@each_layout
@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64, np.uint64])
def test_layout_of_indices(layout, dtype):
    cores, index = build("generic", (3, 4, 5), 2), every_index((3, 4, 5))
    assert_close(TT(cores).entries(layout(index.astype(dtype))), dense(cores).ravel(), steps=3)


@each_operation
@pytest.mark.parametrize("order", [1, 4])
def test_neither_a_call_nor_writing_to_its_result_changes_an_input(name, order):
    x, y, A = operands((2,) * order)
    if order == 4:
        x[2], A[2] = x[1], A[1]
    trains = TT(x), TT(y), TTMatrix(A)
    inputs = [*x, *y, *A, *(core for train in trains for core in train.cores)]
    before = copy.deepcopy(inputs)
    result = OPERATIONS[name][0](*trains)
    assert not any(core.flags.writeable for core in getattr(result, "cores", []))
    if isinstance(result, np.ndarray):
        with contextlib.suppress(ValueError):  # a read-only result is safe too
            result[...] = 7
    assert all(map(np.array_equal, inputs, before))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(5,), (1, 5), (2, 3, 4), (8,) * 6])
def test_a_train_does_not_follow_the_arrays_it_was_made_from(shape, method):
    cores = build("generic", shape, 2)
    array = dense(cores)
    expected, trains = array.copy(), [TT(cores), TT.from_dense(array, method=method)]
    for source in [*cores, array]:
        source[...] = 7
    cores.clear()
    for x in trains:
        assert_close(dense(x.cores), expected, steps=len(shape))


def test_a_read_only_view_of_a_writable_array_is_copied():
    core = np.ones((1, 3, 1))
    x = TT([np.broadcast_to(core, core.shape)])
    core[...] = 7
    assert x.sum() == 3


def test_in_place_operators_rebind():
    x = alias = TT([np.ones((1, 2, 1))] * 3)
    x /= 2
    x *= 3
    x += alias
    assert (alias.sum(), x.sum()) == (8, 20)


def test_index_lists_are_left_alone():
    x, index, axes = TT(build("generic", (2, 3, 4), 2)), np.array([[-1, 0, -2]]), [-1, 0, 1]
    x.entries(index)
    x.transpose(axes)
    assert (index.tolist(), axes) == ([[-1, 0, -2]], [-1, 0, 1])
