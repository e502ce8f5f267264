"""Trains that other codes saved."""

import struct
import tracemalloc

import numpy as np
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import dense

import ttref
from ttref.verify.inputs import build, build_matrix


def flat(cores):
    return np.concatenate([core.ravel("F") for core in cores])


def sdv(cores, code=0, dtype="<f8"):
    numbers = [1, len(cores), *(core.shape[1] for core in cores), *map(len, cores), 1]
    head = struct.pack(f"{dtype[0]}8s6i64s8i{len(numbers)}i", b"TT      ", 1, 0, 9, code, 0, 0, b"", *[7] * 8, *numbers)
    return head + flat(cores).astype(dtype).tobytes()


def toolbox(cores):
    sizes = {"n": [core[0, ..., 0].size for core in cores], "r": [*map(len, cores), 1], "d": len(cores)}
    tensor = {name: np.array(value, float) for name, value in sizes.items()} | {"core": flat(cores)}
    rows, columns = ([float(core.shape[axis]) for core in cores] for axis in (1, 2))
    return tensor if cores[0].ndim == 3 else {"tt": tensor, "n": rows, "m": columns}


X, A = build("generic", (2, 3, 4), (2, 3)), build_matrix("generic", (2, 3), (4, 2), 3, complex)


@pytest.mark.parametrize(("code", "dtype"), [(0, "<f8"), (0, ">f8"), (0, "<c16"), (1, "<c16"), (2, "<f4"), (3, "<c8")])
def test_sdv(tmp_path, code, dtype):
    (tmp_path / "x.SDV").write_bytes(sdv(X, code, dtype))
    assert all(map(np.array_equal, ttref.load(tmp_path / "x.SDV").cores, [core.astype(dtype) for core in X]))


def test_an_sdv_operator_and_the_flat_order(tmp_path):
    (path := tmp_path / "a.sdv").write_bytes(sdv([c.reshape(len(c), -1, c.shape[3], order="F") for c in A], 1, "<c16"))
    assert all(map(np.array_equal, ttref.load(path, row_shape=(2, 3)).cores, A))
    path.write_bytes(sdv(X))
    np.testing.assert_allclose(ttref.load(path, reverse=True).to_dense().ravel(), dense(X).ravel("F"))
    with pytest.raises(ValueError, match="row_shape must divide"):
        ttref.load(path, row_shape=(2, 2, 2))


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    (path := tmp_path_factory.mktemp("fuzz") / "x.sdv").write_bytes(sdv(X))
    ttref.load(path)
    return path


@settings(max_examples=1000)
@given(
    st.lists(
        st.tuples(st.sampled_from([2, 5, *range(32, 44)]), st.integers(-3, 9) | st.integers(-(2**31), 2**31 - 1)),
        max_size=3,
    ),
    st.none() | st.integers(0, 500),
    st.binary(max_size=16),
)
def test_a_damaged_sdv_is_refused_or_read_in_little_memory(scratch, edits, length, tail):
    data = bytearray(sdv(X))
    for place, value in edits:
        struct.pack_into("<i", data, 4 * place, value)
    scratch.write_bytes(data[:length] + tail)
    tracemalloc.start()
    try:
        assert 4 * ttref.load(scratch).storage < len(data) + len(tail)
    except ValueError as error:
        assert str(error).startswith(str(scratch))
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 2**20


@pytest.mark.parametrize("cores", [X, A], ids=["tensor", "matrix"])
def test_toolbox_structs(tmp_path, cores):
    path = tmp_path / "x.mat"
    for variables in ({"x": toolbox(cores), "tol": 1e-3}, toolbox(cores)):
        scipy.io.savemat(path, variables, oned_as="column")
        assert all(map(np.array_equal, ttref.load(path).cores, cores))
    scipy.io.savemat(path, {"x": toolbox(X), "y": toolbox(cores)})
    assert all(map(np.array_equal, ttref.load(path, key="y").cores, cores))
    with pytest.raises(ValueError, match="key: x, y"):
        ttref.load(path)
    scipy.io.savemat(path, {"x": toolbox(X) | {"r": [1, 2, 2**40, 1]}})
    with pytest.raises(ValueError, match="its cores need"):
        ttref.load(path)


def test_lists_of_cores_are_sorted_by_number(tmp_path):
    cores, path = build("generic", range(1, 13), 2), tmp_path / "x.npz"
    np.savez(path, *cores)
    assert all(map(np.array_equal, ttref.load(path).cores, cores))
    np.savez(path, d=2, **{f"core{n}": core for n, core in enumerate(A)})
    assert all(map(np.array_equal, ttref.load(path).cores, A))
    np.savez(path, arr_0=X[0], arr_2=X[2])
    with pytest.raises(ValueError, match="no list of cores"):
        ttref.load(path)
