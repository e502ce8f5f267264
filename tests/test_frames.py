"""Interfaces, frames and projected operators against the reference's explicit matrices."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import assert_close, dense, frobenius, modes

import ttref
from ttref import TT, TTMatrix, reference
from ttref.testing.strategies import dtypes, matrices, seeds, shapes, trains
from ttref.verify.inputs import ORDINARY, build, build_matrix, gaussian


def absolute(cores):
    return [np.abs(core) for core in cores]


@st.composite
def windows(draw):
    """A train, the first open core, and the number of open cores."""
    cores = draw(trains(draw(shapes(largest=3)), ORDINARY, max_rank=3))
    width = draw(st.integers(1, min(2, len(cores))))
    return cores, draw(st.integers(0, len(cores) - width)), width


@given(windows())
def test_interfaces_and_the_core_rebuild_the_tensor(window):
    cores, n, _ = window
    left, right = (dense(ttref.interface(TT(cores), n, side).cores) for side in ("left", "right"))
    assert left.shape == (len(cores[n]), math.prod(modes(cores)[:n]))
    rebuilt = np.einsum("al,aib,br->lir", left, cores[n], right).reshape(modes(cores))
    assert_close(rebuilt, dense(cores), frobenius(dense(absolute(cores))), len(cores))


@given(windows())
def test_frame_matches_the_reference(window):
    cores, n, width = window
    frame = ttref.frame(TT(cores), n, width=width)
    size = frobenius(reference.frame(absolute(cores), n, width=width))
    assert frame.shape[0] == math.prod(modes(cores))
    assert_close(dense(frame.cores), reference.frame(cores, n, width=width), size, len(cores))


@given(windows())
def test_frame_times_the_open_cores_is_the_tensor(window):
    cores, n, width = window
    block = cores[n] if width == 1 else np.tensordot(cores[n], cores[n + 1], 1)
    got = dense(ttref.frame(TT(cores), n, width=width).cores) @ block.ravel()
    assert_close(got, dense(cores).ravel(), frobenius(dense(absolute(cores))), len(cores))


def assert_operator(operator, expected, size, steps, vectors):
    """The dense form, the action and the adjoint's action are each the expected matrix."""
    assert operator.shape == expected.shape
    assert_close(operator.to_dense(), expected, size, steps)
    for apply, matrix in [(operator, expected), (operator.H, expected.conj().T)]:
        block = vectors((matrix.shape[1], 2))
        for v in block, block[:, 0]:
            assert_close(apply @ v, matrix @ v, size * frobenius(v), steps)


@pytest.mark.parametrize("form", ["square", "left", "normal"])
@given(window=windows(), seed=seeds, dtype=dtypes, data=st.data())
def test_project_matches_the_reference(form, window, seed, dtype, data):
    x, n, width = window
    A = data.draw(matrices(modes(x) if form == "square" else None, modes(x), ORDINARY))
    u = data.draw(trains(modes(A), ORDINARY, max_rank=3)) if form == "left" else None
    options = {"width": width, "normal": form == "normal"}
    expected = reference.project(dense(A), x, n, left=u, **options)
    size = frobenius(reference.project(dense(absolute(A)), absolute(x), n, left=u and absolute(u), **options))
    operator = ttref.project(TTMatrix(A), TT(x), n, left=u and TT(u), **options)
    assert_operator(operator, expected, size, len(x), lambda shape: gaussian(np.random.default_rng(seed), shape, dtype))


@pytest.mark.parametrize("width", [1, 2])
def test_a_long_orthogonal_frame_projects_the_identity_to_the_identity(width):
    x = TT(build("generic", (2,) * 60, 8, complex)).orthogonalize(30)
    operator = ttref.project(TTMatrix.eye(x.shape), x, 30, width=width)
    assert_close(operator.to_dense(), np.eye(64 * 2**width), steps=60)


def test_projection_keeps_the_quadratic_form_at_large_ranks():
    shape = (3,) * 7
    A, x = build_matrix("generic", shape, shape, 6, complex), build("generic", shape, 70, complex, seed=1)
    operator, core, full = ttref.project(TTMatrix(A), TT(x), 3), x[3].ravel(), dense(x).ravel()
    assert_close(np.vdot(core, operator @ core), np.vdot(full, dense(A) @ full), 1 / math.sqrt(full.size), len(shape))
