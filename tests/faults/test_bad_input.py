"""Bad input is refused with a message that names the argument or the cause."""

import numpy as np
import pytest
from operations import operands
from oracles import METHODS, smooth

import ttref
from ttref import TT, TTMatrix
from ttref.verify.inputs import build, build_matrix

each_non_finite = pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, complex(0, np.nan)])
NOT_FINITE = "(?i)nan|finite|infinit"


def tensor(*shape):
    return TT(build("generic", shape, 2))


def matrix(rows, cols):
    return TTMatrix(build_matrix("generic", rows, cols, 2))


@each_non_finite
@pytest.mark.parametrize("position", range(3))
def test_a_non_finite_core(bad, position):
    x, _, A = operands(dtype=type(bad))
    for kind, cores in (TT, x), (TTMatrix, A):
        cores[position].flat[-1] = bad
        with pytest.raises(ValueError, match=NOT_FINITE):
            kind(cores)


@each_non_finite
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(4,), (2, 3, 4), (2,) * 19, (600, 500)], ids=str)
@pytest.mark.parametrize("options", [{}, {"rtol": 0.1}, {"max_rank": 2}], ids=str)
def test_one_non_finite_dense_entry(bad, method, shape, options):
    array = smooth(shape).astype(type(bad))
    array.flat[array.size * 5 // 7] = bad
    with pytest.raises(ValueError, match=NOT_FINITE):
        TT.from_dense(array, method=method, **options)


@each_non_finite
@pytest.mark.parametrize(
    "call",
    [
        lambda bad: tensor(2, 2) * bad,
        lambda bad: tensor(2, 2) / bad,
        lambda bad: TTMatrix.from_dense(np.full((2, 2), bad), (2,), (2,)),
        lambda bad: ttref.quantize(np.array([1, 2, bad])),
        lambda bad: ttref.strong_kron(np.full((1, 2, 1), bad), np.ones((1, 2, 1))),
        lambda bad: ttref.ac_product(np.ones((1, 2, 2, 1)), np.full((1, 2, 1), bad)),
    ],
    ids=["times", "over", "matrix from_dense", "quantize", "strong_kron", "ac_product"],
)
def test_other_non_finite_arguments(call, bad):
    with pytest.raises(ValueError, match=NOT_FINITE):
        call(bad)


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        ([], "core"),
        ([(1, 2, 2), (3, 2, 1)], "rank"),
        ([(2, 2, 2), (2, 2, 1)], "rank"),
        ([(1, 2, 2), (2, 2, 2)], "rank"),
        ([(1, 2, 0), (0, 2, 1)], "core"),
        ([(1, 0, 1)], "core"),
        ([(1, 2)], "core"),
        ([(1, 2, 1), (1, 2, 2, 1)], "core"),
    ],
    ids=str,
)
def test_cores_that_do_not_form_a_train(shapes, cause):
    with pytest.raises(ValueError, match=cause):
        TT([np.ones(shape) for shape in shapes])


@pytest.mark.parametrize("value", ["1", None])
def test_entries_that_are_not_numbers(value):
    with pytest.raises(TypeError, match="core"):
        TT([np.full((1, 2, 1), value)])
    with pytest.raises(TypeError, match="array"):
        TT.from_dense(np.full((2, 2), value))


@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3)], ids=str)
def test_an_array_with_no_modes_or_no_entries(shape):
    with pytest.raises(ValueError, match="array"):
        TT.from_dense(np.ones(shape))


@pytest.mark.parametrize(
    "index", [(0, 4, 0, 0), (0, 0, 0, -5), (0, 1.7, 0, 0), (0,) * 5, (2**63, 0, 0, 0), (2**70, 0, 0, 0)], ids=str
)
@pytest.mark.parametrize("repeats", [1, 50_000])
def test_a_bad_index(index, repeats):
    x, A = tensor(4, 4, 4, 4), TTMatrix.eye((4,) * 4)
    good = [[0] * len(index)] * repeats
    many = np.array([*good[1:], index])
    for call in lambda: x[index], lambda: x.entries(many), lambda: A.entries(many, good), lambda: A.entries(good, many):
        with pytest.raises((IndexError, TypeError, ValueError), match=r"(?i)ind|rows|cols|position"):
            call()


def test_an_unsigned_index_does_not_wrap_to_a_negative_one():
    with pytest.raises(IndexError):
        tensor(4, 4).entries(np.array([[0, 2**64 - 1]], np.uint64))


def test_minus_one_is_the_last_entry():
    x = TT([np.arange(1, 5).reshape(1, 4, 1)] * 2)
    assert x[-1, -4] == x.entries([[-1, -4]])[0] == 4


@pytest.mark.parametrize("other", [(2, 4), (3, 2), (6,), (2, 3, 1), (2, 1)], ids=str)
@pytest.mark.parametrize(
    "call",
    [
        lambda x, y: x + y,
        lambda x, y: x - y,
        lambda x, y: x * y,
        lambda x, y: ttref.vdot(x, y),
        lambda x, y: ttref.hadamard(x, y),
        lambda x, y: TTMatrix.diag(x) + TTMatrix.diag(y),
        lambda x, y: TTMatrix.diag(x) @ y,
        lambda x, y: TTMatrix.diag(x) @ TTMatrix.diag(y),
        lambda x, y: ttref.matmul(TTMatrix.diag(x), y),
        lambda x, y: ttref.matmul(TTMatrix.diag(x), TTMatrix.diag(y)),
        lambda x, y: ttref.project(TTMatrix.diag(x), y, 0),
        lambda x, y: ttref.project(TTMatrix.diag(x), x, 0, left=y),
    ],
)
def test_mismatched_shapes(call, other):
    with pytest.raises(ValueError, match=r"shape|mode"):
        call(tensor(2, 3), tensor(*other))


REFUSALS = {
    "matrix size": (lambda: TTMatrix.from_dense(np.ones((6, 4)), (2, 2), (2, 3)), "shape"),
    "matrix orders": (lambda: TTMatrix.from_dense(np.ones((6, 4)), (2, 3), (4,)), "shape"),
    "from_tt": (lambda: TTMatrix.from_tt(tensor(4, 6), (2, 2), (3, 2)), "shape"),
    "matrix of 3-way cores": (lambda: TTMatrix([np.ones((1, 2, 1))]), "core"),
    "oblong trace": (lambda: matrix((2, 3), (3, 2)).trace(), "shape|square"),
    "oblong diagonal": (lambda: matrix((2, 3), (3, 2)).diagonal(), "shape|square"),
    "oblong projection": (lambda: ttref.project(matrix((2, 2), (2, 3)), tensor(2, 3), 0), "shape|square"),
    "unpaired entries": (lambda: TTMatrix.eye((2,)).entries([[0], [1]], [[0]]), "rows|cols"),
    "kron orders": (lambda: ttref.kron(tensor(2, 2), tensor(2)), "order|mode|core"),
    "strong_kron bonds": (lambda: ttref.strong_kron(np.ones((1, 2, 2)), np.ones((3, 2, 1))), "a and b"),
    "ac_product modes": (lambda: ttref.ac_product(np.ones((1, 2, 2, 1)), np.ones((1, 3, 1))), "a and b"),
    "repeated axis": (lambda: tensor(2, 2).transpose([0, 0]), "axes"),
    "missing axis": (lambda: tensor(2, 2).transpose([0]), "axes"),
    "empty slice": (lambda: tensor(2, 2)[0, 1:1], "slice|empty|index"),
    "center": (lambda: tensor(2, 2).orthogonalize(2), "center"),
    "frame position": (lambda: ttref.frame(tensor(2, 2), 2), r"\bn\b"),
    "frame past the end": (lambda: ttref.frame(tensor(2, 2), 1, width=2), r"\bn\b|width"),
    "frame width": (lambda: ttref.frame(tensor(2, 2), 0, width=0), "width"),
    "side": (lambda: ttref.interface(tensor(2, 2), 0, "up"), "side"),
}


@pytest.mark.parametrize(("call", "cause"), REFUSALS.values(), ids=REFUSALS)
def test_arguments_that_do_not_fit(call, cause):
    with pytest.raises((ValueError, IndexError), match=cause):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda x, A: x + A,
        lambda x, A: x + 1,
        lambda x, A: x @ A,
        lambda x, A: np.ones((2, 2)) * x,
        lambda x, A: ttref.vdot(x, np.ones((2, 2))),
        lambda x, A: ttref.hadamard(x.cores, x),
        lambda x, A: ttref.matmul(x, x),
        lambda x, A: ttref.kron(x, A),
        lambda x, A: ttref.frame(A, 0),
        lambda x, A: ttref.project(np.eye(4), x, 0),
    ],
)
def test_operands_of_the_wrong_type(call):
    with pytest.raises(TypeError):
        call(tensor(2, 2), TTMatrix.eye((2, 2)))


@pytest.mark.parametrize(
    ("option", "value"),
    [
        *(("rtol", value) for value in (-1e-3, np.nan, np.inf, "0.1", 1j)),
        *(("max_rank", value) for value in (0, -1, 1.5)),
        ("method", "magic"),
    ],
)
@pytest.mark.parametrize("shape", [(3,), (2, 3)], ids=str)
def test_bad_compression_options(option, value, shape):
    x, A = tensor(*shape), TTMatrix.eye(shape)
    calls = [(TT.from_dense, np.ones(shape)), (x.round,), (A.round,), (ttref.hadamard, x, x), (ttref.matmul, A, x)]
    for function, *arguments in calls:
        with pytest.raises((ValueError, TypeError), match=option):
            function(*arguments, **{option: value})


def ones(size, order):
    return TT([np.ones((1, size, 1))] * order)


# Each asks for terabytes, so that a missing check ends in a MemoryError and does not fill the machine.
TOO_LARGE = {
    "to_dense": lambda: ones(10**6, 2).to_dense(),
    "to_dense beyond int64": lambda: ones(2**17, 4).to_dense(),
    "matrix to_dense": lambda: TTMatrix([np.ones((1, 1000, 1000, 1))] * 2).to_dense(),
    "projection": lambda: ttref.project(TTMatrix.eye((1000, 1000)), ones(1000, 2), 0, width=2).to_dense(),
    "frame": lambda: ttref.frame(ones(10**6, 2), 0),
    "kron": lambda: ttref.kron(ones(10**6, 2), ones(10**6, 2)),
    "diag": lambda: TTMatrix.diag(ones(10**6, 2)),
    "eye": lambda: TTMatrix.eye((10**6,)),
}


@pytest.mark.parametrize("call", TOO_LARGE.values(), ids=TOO_LARGE)
def test_a_dense_result_past_the_limit_is_refused(call):
    with pytest.raises(ValueError, match="entries"):
        call()
