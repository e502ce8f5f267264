"""The solvers against the dense problem, against the literal sweep, and in how they are run."""

import dataclasses

import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from oracles import dense

import ttref
from ttref import TT, BlockTT, TTMatrix, gallery
from ttref import reference as ref
from ttref.reference import add
from ttref.testing.strategies import dtypes, seeds, shapes
from ttref.verify.inputs import build, build_matrix, scaled

methods = st.sampled_from(["auto", "als", "mals"])


def hermitian(shape, dtype, seed, shift=0.0):
    A = build_matrix("generic", shape, shape, 3, dtype, seed)
    A = add(scaled(A, 0.5), scaled([core.conj().swapaxes(1, 2) for core in A], 0.5))
    return shifted(A, shift)


def shifted(A, shift):
    return add(A, scaled([np.eye(*core.shape[1:3])[None, :, :, None] for core in A], shift))


def columns(block):
    return ref.block_to_dense(block.cores)


def vector(x):
    return dense(x.cores).ravel()


@given(shapes(), dtypes, seeds, methods, st.integers(1, 3), st.sampled_from(["SA", "LA"]), st.booleans())
def test_eigsh(shape, dtype, seed, method, k, which, pencil):
    A, M = hermitian(shape, dtype, seed), hermitian(shape, dtype, seed + 1, 1.5) if pencil else None
    a, m, k = dense(A), dense(M) if pencil else np.eye(np.prod(shape)), min(k, np.prod(shape))
    result = ttref.eigsh(TTMatrix(A), k, M and TTMatrix(M), which, rtol=1e-9, method=method)
    X = columns(result.vectors)
    assert_allclose(result.values, ref.eigsh(a, k, m, which)[0], atol=1e-12)
    assert_allclose(X.conj().T @ m @ X, np.eye(k), atol=1e-12)
    residual = np.linalg.norm(a @ X - m @ X * result.values) / np.linalg.norm(a @ X)
    assert result.converged
    assert residual <= 1e-9
    assert result.residual == pytest.approx(residual, rel=0.01, abs=1e-13)


@given(st.data(), shapes(), dtypes, seeds, methods, st.integers(1, 3), st.sampled_from(["LM", "SM"]))
def test_svds(data, rows, dtype, seed, method, k, which):
    cols = data.draw(shapes(len(rows)))
    A = build_matrix("generic", rows, cols, 3, dtype, seed)
    a = dense(A)
    k = min(k, *a.shape)
    result = ttref.svds(TTMatrix(A), k, which, rtol=1e-8, method=method)
    U, V, s = columns(result.u), columns(result.v), result.s
    assert_allclose(s, ref.svds(a, k, which)[0], atol=1e-11)
    assert_allclose([U.conj().T @ U, V.conj().T @ V], [np.eye(k)] * 2, atol=1e-12)
    residual = max(np.linalg.norm(a @ V - U * s), np.linalg.norm(a.conj().T @ U - V * s))
    assert residual <= 1e-8 * np.linalg.norm(s) + 1e-13


@given(shapes(), dtypes, dtypes, seeds, methods, st.sampled_from(["definite", "indefinite", "general"]))
def test_solve(shape, dtype, b_dtype, seed, method, kind):
    A = hermitian(shape, dtype, seed, 1.5 if kind == "definite" else 0.0)
    A = shifted(build_matrix("generic", shape, shape, 3, dtype, seed), 0.3) if kind == "general" else A
    b = build("generic", shape, 2, b_dtype, seed)
    result = ttref.solve(TTMatrix(A), TT(b), "pos" if kind == "definite" else "gen", method=method)
    residual = np.linalg.norm(dense(A) @ vector(result.x) - dense(b).ravel())
    assert residual <= 1e-8
    assert result.residual == pytest.approx(residual, rel=0.01, abs=1e-11)


@given(shapes(largest=3), dtypes, seeds, methods, st.sampled_from([0.0, 0.3]))
def test_lstsq(cols, dtype, seed, method, damp):
    rows = [size + 1 for size in cols]
    A, b = build_matrix("generic", rows, cols, 3, dtype, seed), build("generic", rows, 2, dtype, seed)
    result = ttref.lstsq(TTMatrix(A), TT(b), damp, rtol=1e-11, method=method)
    expected = ref.lstsq(dense(A), dense(b).ravel(), damp)
    assert np.linalg.norm(vector(result.x) - expected) <= 1e-7 * np.linalg.norm(expected)


@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("sweeps", [1, 2, 3])
@pytest.mark.parametrize(("method", "width"), [("als", 1), ("mals", 2)])
class TestThePapersSweepsStepForStep:
    """From a start of rank 2 they are far from the answer, so only the same steps give the same result."""

    SHAPE = (3, 2, 3, 2, 3)

    def options(self, dtype, sweeps, method):
        G = build("generic", self.SHAPE, 2, dtype, 5)
        return G, {"x0": TT(G), "method": method, "rtol": None, "max_sweeps": sweeps}

    def test_eigsh(self, dtype, sweeps, method, width):
        A, (G, options) = hermitian(self.SHAPE, dtype, 1), self.options(dtype, sweeps, method)
        expected = ref.eigsh_by_sweeps(dense(A), G, sweeps=sweeps, width=width)[0]
        assert_allclose(ttref.eigsh(TTMatrix(A), **options).values, expected, rtol=1e-10)

    def test_solve(self, dtype, sweeps, method, width):
        A, (G, options) = hermitian(self.SHAPE, dtype, 1, 1.0), self.options(dtype, sweeps, method)
        b = build("generic", self.SHAPE, 3, dtype)
        for assume_a, by_sweeps in (("pos", ref.solve_by_sweeps), ("gen", ref.lstsq_by_sweeps)):
            expected = by_sweeps(dense(A), dense(b).ravel(), G, sweeps=sweeps, width=width)
            assert_allclose(vector(ttref.solve(TTMatrix(A), TT(b), assume_a, **options).x), expected, atol=1e-10)


class TestIterativeLocalSolves:
    """Modes large enough that local problems are solved by Krylov steps."""

    def test_a_pencil(self):
        shape = (20, 24, 16)
        lines = [scipy.linalg.eigh(gallery.laplacian([n]).to_dense(), gallery.mass([n]).to_dense())[0] for n in shape]
        stiffness = [gallery.mass(shape).cores for _ in shape]
        terms = [
            TTMatrix([*c[:n], gallery.laplacian([shape[n]]).cores[0], *c[n + 1 :]]) for n, c in enumerate(stiffness)
        ]
        result = ttref.eigsh(terms[0] + terms[1] + terms[2], 3, gallery.mass(shape))
        assert_allclose(result.values, np.sort(sum(np.ix_(*lines)), axis=None)[:3], rtol=1e-10)

    @pytest.mark.parametrize("peclet", [0.5, 20.0])
    def test_convection(self, peclet):
        A, b = gallery.convection_diffusion([14] * 3, peclet), gallery.ones([14] * 3)
        x = vector(ttref.solve(A, b).x)
        assert np.linalg.norm(dense(A.cores) @ x - 1) <= 1e-8 * np.sqrt(x.size)

    def test_an_indefinite_helmholtz_system(self):
        A, b = gallery.qtt_laplacian(5, 2) - 0.3 * TTMatrix.eye([2] * 10), gallery.sine(10, 3.3)
        x = vector(ttref.solve(A, b).x)
        assert np.linalg.norm(dense(A.cores) @ x - vector(b)) <= 1e-8 * b.norm()

    def test_the_smallest_singular_values(self):
        A = gallery.convection_diffusion([10] * 3, 1.0)
        assert_allclose(ttref.svds(A, 2, "SM").s, scipy.linalg.svdvals(dense(A.cores))[-2:], rtol=1e-9)


SOLVERS = {
    "eigsh": lambda **options: ttref.eigsh(gallery.heisenberg(12), 2, **options),
    "svds": lambda **options: ttref.svds(gallery.heisenberg(12), **options),
    "solve": lambda **options: ttref.solve(gallery.qtt_laplacian(6, 2), gallery.ones([2] * 12), **options),
    "lstsq": lambda **options: ttref.lstsq(gallery.qtt_laplacian(6, 2), gallery.ones([2] * 12), 0.1, **options),
}


@pytest.mark.parametrize("run", SOLVERS.values(), ids=SOLVERS)
class TestOptions:
    def test_the_callback_sees_the_history(self, run):
        seen = []
        result = run(callback=seen.append)
        assert tuple(seen) == result.history
        assert [sweep.number for sweep in seen] == list(range(1, result.sweeps + 1))
        with pytest.raises(dataclasses.FrozenInstanceError):
            result.converged = False

    def test_a_binding_rank_cap_is_reported(self, run):
        result = run(max_rank=3)
        train = next(getattr(result, name) for name in ("x", "vectors", "v") if hasattr(result, name))
        assert (result.converged, max(train.ranks)) == (False, 3)
        assert result.residual > 1e-4

    def test_no_rtol_runs_a_fixed_number_of_sweeps(self, run):
        result = run(rtol=None, max_sweeps=3)
        assert (result.sweeps, result.converged) == (3, False)

    def test_results_repeat(self, run):
        assert run().residual == run().residual != run(rng=1).residual

    def test_progress_goes_to_stderr(self, run, capsys, monkeypatch):
        monkeypatch.setenv("TTY_COMPATIBLE", "1")
        run(progress=True)
        out, err = capsys.readouterr()
        assert not out
        assert "residual" in err

    def test_ctrl_c_stops_between_local_steps(self, run, monkeypatch):
        calls, cut = [], ttref.fast.sweeping.Sweeper._cut

        def interrupted(*arguments):
            calls.append(1)
            if len(calls) == 3:
                raise KeyboardInterrupt
            return cut(*arguments)

        monkeypatch.setattr(ttref.fast.sweeping.Sweeper, "_cut", interrupted)
        with pytest.raises(KeyboardInterrupt):
            run()
        assert len(calls) == 3


def test_a_good_guess_saves_sweeps():
    first = SOLVERS["solve"]()
    assert SOLVERS["solve"](x0=first.x).sweeps <= 2 < first.sweeps


@given(shapes(), dtypes, seeds, st.data())
def test_a_block_train(shape, dtype, seed, data):
    cores, n = build("generic", shape, 2, dtype, seed), data.draw(st.integers(0, len(shape) - 1))
    cores[n] = np.stack([cores[n], cores[n][::-1, ::-1], 2 * cores[n]], axis=2)
    X, expected = BlockTT(cores), ref.block_to_dense(cores)
    assert (len(X), X.shape, X.position) == (3, shape, n)
    assert_allclose(np.stack([vector(x) for x in X], axis=1), expected, atol=1e-13)
    moved = X.move(data.draw(st.integers(0, len(shape) - 1)))
    assert_allclose(columns(moved), expected, atol=1e-13)


def test_the_convergence_plot_shows_the_history():
    result = SOLVERS["solve"]()
    line = ttref.plot.convergence(result).lines[0]
    assert list(line.get_ydata()) == [sweep.residual for sweep in result.history]


def test_a_clustered_top_singular_value_does_not_inflate_the_ranks():
    term = np.diag([1, 1.9, 1.96, 2]) + 0.1 * (np.eye(4, k=1) + np.eye(4, k=-1))
    result = ttref.svds(gallery.local_sum(64, onsite=term))
    assert result.s[0] == pytest.approx(64 * np.linalg.eigvalsh(term)[-1], rel=1e-10)
    assert max(sweep.rank for sweep in result.history) <= 32
