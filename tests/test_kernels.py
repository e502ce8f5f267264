"""The compiled building blocks, and how they are cached."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ttref
from ttref.kernels.multiply import ADJOINT, PLAIN, TRANSPOSED, gemm
from ttref.kernels.reveal import ALL, NOISE, reveal
from ttref.kernels.truncate import ROUGH, polish, truncate

EPS = np.finfo(float).eps
OPERATIONS = {PLAIN: lambda a: a, TRANSPOSED: np.transpose, ADJOINT: lambda a: a.conj().T}
sizes = st.one_of(st.integers(1, 40), st.sampled_from([65, 130, 260]))


def gaussian(rng, shape, is_complex):
    return rng.standard_normal(shape) + (1j * rng.standard_normal(shape) if is_complex else 0)


def with_spectrum(rng, rows, columns, values, is_complex):
    u, v = (np.linalg.qr(gaussian(rng, (size, len(values)), is_complex))[0] for size in (rows, columns))
    return np.ascontiguousarray(u * values @ v.conj().T)


@pytest.mark.parametrize("how_a", OPERATIONS)
@pytest.mark.parametrize("how_b", OPERATIONS)
@given(sizes, sizes, sizes, st.booleans(), st.booleans())
def test_gemm_matches_numpy_and_stays_inside_its_output(how_a, how_b, m, n, k, add, is_complex):
    rng = np.random.default_rng(m + n + k)
    a = gaussian(rng, (m, k + 1) if how_a == PLAIN else (k, m + 1), is_complex)[:, 1:]
    b = gaussian(rng, (k, n + 2) if how_b == PLAIN else (n, k + 2), is_complex)[:, 1:-1]
    canvas = gaussian(rng, (m + 9, n + 34), is_complex)
    expected = canvas.copy()
    expected[1 : m + 1, 1 : n + 1] *= add
    expected[1 : m + 1, 1 : n + 1] -= 0.5 * OPERATIONS[how_a](a) @ OPERATIONS[how_b](b)
    gemm(how_a, how_b, -0.5, a, b, add, canvas[1 : m + 1, 1 : n + 1])
    assert abs(canvas - expected).max() <= 30 * k * EPS


@given(sizes, sizes, st.sampled_from([0, 3, 8, 14, 20]), st.sampled_from([0, 1e-12, 1e-3]), st.booleans())
def test_reveal_factors_any_spectrum(rows, columns, digits, tolerance, is_complex):
    values = np.logspace(0, -digits, min(rows, columns))
    a = with_spectrum(np.random.default_rng(rows), rows, columns, values, is_complex)
    lower, q, error2 = reveal(a.copy(), tolerance**2, True, NOISE, ALL)
    assert np.linalg.norm(q @ q.conj().T - np.eye(len(q)), 2) <= 1e-5
    lower, q = polish(lower, q)
    error, rounding = np.linalg.norm(a - lower @ q), 30 * EPS * np.linalg.norm(a)
    assert error <= tolerance + rounding
    assert abs(error - np.sqrt(error2)) <= rounding
    assert np.linalg.norm(q @ q.conj().T - np.eye(len(q))) <= 30 * EPS * len(q)


def test_reveal_is_not_fooled_by_kahans_matrix():
    """Its pivots stay large although it is nearly singular."""
    n, angle = 90, 1.2
    a = (
        np.sin(angle) ** np.arange(n)
        * (np.eye(n) - np.cos(angle) * np.tri(n, k=-1))
        * (1 - 1e-9) ** np.arange(n)[:, None]
    )
    lower, q, _ = reveal(a.copy(), 0.0, True, NOISE, ALL)
    assert np.linalg.norm(q @ q.T - np.eye(len(q)), 2) <= 1e-5
    assert np.linalg.norm(a - lower @ q) <= 30 * EPS * np.linalg.norm(a)


@given(sizes, sizes, st.sampled_from([1, 6, 14]), st.sampled_from([1e-11, 1e-5, 0.2]), st.booleans())
def test_truncate_is_about_as_tight_as_the_svd(rows, columns, digits, tolerance, is_complex):
    values = np.logspace(0, -digits, min(rows, columns))
    a = with_spectrum(np.random.default_rng(columns), rows, columns, values, is_complex)
    lower, q, *_ = truncate(a.copy(), tolerance**2, 10**6, ROUGH * tolerance**2)
    assert np.linalg.norm(a - lower @ q) <= tolerance
    assert len(q) <= max((np.cumsum(values[::-1] ** 2) > (0.9 * tolerance) ** 2).sum(), 1)


def run_python(code, **options):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_compiled_code_falls_back_when_the_fast_driver_fails():
    code = """
import ctypes, numpy as np
from llvmlite import binding
import ttref.kernels.fortran

calls = []
@ctypes.CFUNCTYPE(None, *[ctypes.POINTER(ctypes.c_int)] * 11)
def failing(*arguments):
    calls.append(1)
    arguments[-1][0] = 1
binding.add_symbol("ttref_dsyevd", ctypes.cast(failing, ctypes.c_void_p).value)

x = ttref.TT([np.diag([1, 1e-3, 2e-4, 1e-4])[None], np.eye(4)[:, :, None]]).round(rtol=3e-4)
print(len(calls) > 0, x.ranks, np.isclose(x.error, 5**0.5 * 1e-4, rtol=1e-5))
"""
    assert run_python(code) == "True (1, 2, 1) True"


def test_a_second_process_compiles_nothing():
    work = """
import numpy as np, ttref
from numba.core import event
with event.install_recorder("numba:compile") as compiled:
    x = ttref.TT.from_dense(np.sin(np.arange(2.0**16)).reshape([4] * 8), rtol=1e-9)
    ttref.vdot(x, (x + x).round(rtol=1e-6)), x.to_dense(), x[(1,) * 8]
print(len(compiled.buffer))
"""
    run_python(work)
    assert run_python(work) == "0"


def test_editing_a_callee_recompiles_its_callers(tmp_path):
    folder = tmp_path / "copied"
    folder.mkdir()
    shutil.copy(Path(ttref.__file__).parent / "kernels" / "jit.py", folder)
    header = "from copied.jit import kernel\n"
    (folder / "caller.py").write_text(header + "from copied.callee import g\n@kernel\ndef f():\n    return g()\n")
    for value in ("1", "22"):
        (folder / "callee.py").write_text(header + f"@kernel\ndef g():\n    return {value}\n")
        code = "from copied.caller import f; print(f(), sum(f.stats.cache_hits.values()))"
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        assert [run_python(code, env=environment) for _ in range(2)] == [f"{value} 0", f"{value} 1"]
