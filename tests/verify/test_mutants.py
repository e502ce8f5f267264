"""The kit passes plain algorithms, and catches each realistic fault planted in them."""

from functools import cache
from pathlib import Path

import pytest

from ttref.verify import cases
from ttref.verify.verdict import judge
from ttref.verify.worker import attempt

SOURCE = (Path(__file__).parent / "plain_adapter.py").read_text()
SVD = "return np.linalg.svd(matrix, full_matrices=False)"
GRAM_SVD = """w, u = np.linalg.eigh(matrix @ matrix.conj().T)
    u, s = u[:, ::-1][:, : min(matrix.shape)], np.sqrt(w.clip(0))[::-1][: min(matrix.shape)]
    return u, s, u.conj().T @ matrix / np.where(s, s, 1)[:, None]"""
SHARED, RANK = " / np.sqrt(max(len(x) - 1, 1))", "max(1, int(np.sum(tails > delta)))"
# The function, the text and its replacement, and a word of the cause that the kit must give.
MUTANTS = [
    ("round", SHARED, "", "not shared"),
    ("round", SHARED, " / np.sqrt(max(len(x) - 2, 1))", "not shared"),
    ("round", SHARED, " / np.sqrt(max(len(x) // 2, 1))", "not shared"),
    ("round", "rtol * np.linalg.norm(x[0])", "rtol", "absolute"),
    ("round", "rtol * np.linalg.norm(x[0])", "rtol * np.linalg.norm(x[0]) ** 2", "absolute"),
    ("round", "rtol * np.linalg.norm(x[0])", "rtol**2 * np.linalg.norm(x[0])", "shrink"),
    ("round", "rtol * np.linalg.norm(x[0])", "rtol**0.5 * np.linalg.norm(x[0])", ""),
    ("round", "rtol * np.linalg.norm(x[0])", "1.2 * rtol * np.linalg.norm(x[0])", ""),
    ("round", "rtol * np.linalg.norm(x[0])", "max(rtol, 1e-10) * np.linalg.norm(x[0])", ""),
    ("round", "    x = orthogonalize(x, 0)\n", "    x = list(x)\n", ""),
    ("round", "x = orthogonalize(x, 0)", "x = orthogonalize(x, min(1, len(x) - 1))", ""),
    ("round", "x = orthogonalize(x, 0)", "x[:] = orthogonalize(x, 0)", "in place"),
    ("round", "    for n in range(len(x) - 1):", "    for n in range(len(x) - 2):", "shrink"),
    ("round", "s[:keep, None] * vh[:keep]", "s[:keep, None] * vh[:keep].conj()", ""),
    ("round", "s[:keep, None] * vh[:keep]", "s[:keep, None] / (s[0] or 1) * vh[:keep]", ""),
    ("round", "keep = _rank(s, delta)", "keep = min(_rank(s, delta), 50)", ""),
    ("round", "keep = _rank(s, delta)", "keep = min(_rank(s, delta) + 1, len(s))", "shrink"),
    ("round", "keep = _rank(s, delta)", "keep = _rank(s, max(delta, 1e-14))", "absolute"),
    ("round", RANK, "max(1, int(np.sum(s > delta)))", ""),
    ("round", RANK, "int(np.sum(tails > delta))", ""),
    ("round", SVD, GRAM_SVD, "Gram"),
    ("from_dense", SVD, GRAM_SVD, "Gram"),
    ("from_dense", " / np.sqrt(max(array.ndim - 1, 1))", "", "not shared"),
    ("from_dense", "max(array.ndim - 1, 1)", "array.ndim - 1.0 or {}[0]", ""),
    ("from_dense", "rtol * np.linalg.norm(array)", "rtol * np.abs(array).max() / 100", "shrink"),
    ("from_dense", "array.reshape(1, -1)", "array.reshape(1, -1, order='F')", "reversed"),
    ("from_dense", "array.reshape(1, -1)", "array.ravel('K')[None]", "reversed"),
    ("from_dense", "array.reshape(1, -1) * 1.0", "array.reshape(1, -1).real * 1.0", "imaginary"),
    ("from_dense", "rest[..., None]]", "rest[..., None] / (np.linalg.norm(rest) or 1)]", "normalised"),
    ("to_dense", "full[..., 0]", "full[..., 0].T", "reversed"),
    ("to_dense", "full[..., 0]", "full.squeeze()", ""),
    ("to_dense", "full[..., 0]", "full[..., 0].astype(np.complex64)", "single precision"),
    ("entries", "index.T)", "index.T[::-1])", "reversed"),
    ("entries", "core[:, i]", "core[:, i.astype(np.uint8)]", ""),
    ("entries", "core[:, i]", "core[:, i - 1]", ""),
    ("entries", "rows[:, 0]", "rows[np.unique(index, axis=0, return_index=True)[1], 0]", ""),
    ("norm", "np.linalg.norm(orthogonalize(x, 0)[0])", "abs(vdot(x, x)) ** 0.5", "Gram"),
    ("norm", "np.linalg.norm(orthogonalize(x, 0)[0])", "np.sum(orthogonalize(x, 0)[0] ** 2) ** 0.5", ""),
    ("norm", "np.linalg.norm(orthogonalize(x, 0)[0])", "np.linalg.norm(orthogonalize(x, 0)[0]) + 1e-16", ""),
    ("norm", "np.linalg.norm(orthogonalize(x, 0)[0])", "max(0, np.linalg.norm(orthogonalize(x, 0)[0]))", "not checked"),
    ("vdot", "a.conj(),", "a,", "conjugate"),
    ("vdot", "return e.item()", "return e.item().conjugate()", "conjugate"),
    ("vdot", "return e.item()", "return abs(e.item())", ""),
    ("add", "    if len(x) == 1:\n        return [x[0] + y[0]]\n", "", ""),
    ("add", "np.result_type(a, b)", "a.dtype", ""),
    ("add", "[x[0] + y[0]]", "[np.add(x[0], y[0], out=x[0])]", "in place"),
    ("hadamard", '"piq,ris->priqs", x', '"piq,ris->prisq", x', ""),
    ("hadamard", '"piq,ris->priqs", x', '"piq,ris->priqs", [a.conj() for a in x]', "conjugate"),
    ("matvec", "pijq,rjs", "pjiq,rjs", "swapped"),
    ("matmat", '"pijq,rjks->prikqs", A, B', '"pijq,rjks->prikqs", B, A', "swapped"),
    ("orthogonalize", "range(len(x) - 1, center, -1)", "range(len(x) - 1, center + 1, -1)", ""),
    ("orthogonalize", "x[n - 1] @ r.T", "x[n - 1] @ r.conj().T", ""),
    ("orthogonalize", "    x = list(x)\n", "", "in place"),
    (
        "orthogonalize",
        "q.T.reshape(-1, *x[n].shape[1:])",
        "q.T.reshape(-1, *x[n].shape[1:]).astype(x[n].dtype)",
        "nteger",
    ),
    (
        "orthogonalize",
        "q, r = np.linalg.qr(x[n].reshape(-1, x[n].shape[2]))",
        "m = x[n].reshape(-1, x[n].shape[2]); r = np.linalg.qr(m, 'r'); q = m @ np.linalg.pinv(r)",
        "",
    ),
    ("cross", ".reshape(shape), rtol)", ".reshape(shape), max(rtol, 1e-8))", ""),
    ("solve", "np.linalg.solve(_matrix(A),", "np.linalg.solve(_matrix(A).T,", "conjugate"),
    ("solve", "to_dense(b).ravel()), A)", "to_dense(b).ravel()), A, rtol=100 * rtol**0.5)", ""),
    ("solve", "np.linalg.solve(_matrix(A),", "np.linalg.solve((_matrix(A) + _matrix(A).conj().T) / 2,", ""),
    ("lstsq", "a.conj().T @ a, a.conj().T @ y", "a.T @ a, a.T @ y", ""),
    ("lstsq", "a.conj().T @ a,", "a.conj().T @ a + 1e-12 * np.eye(a.shape[1]),", "absolute"),
    ("eigsh", "_train(vector, A) for", "_train(vector.conj(), A) for", "conjugate"),
    ("eigsh", "np.linalg.eigh(_matrix(A))", "(part[..., ::-1] for part in np.linalg.eigh(_matrix(A)))", "extreme"),
    ("eigsh", "in vectors.T[:k]", "in vectors.T[np.searchsorted(values, values[:k] - 1e-9 * np.ptp(values))]", ""),
    ("eigsh", "_train(vector, A) for", "_train(2 * vector, A) for", ""),
    ("svds", "_train(v.conj(), A)", "_train(v, A)", ""),
    ("svds", "return values[:k], [_train(u", "return values[:k] ** 2, [_train(u", ""),
    ("svds", "_train(u, A, 1)", "_train(-u, A, 1)", ""),
]
pytestmark = pytest.mark.filterwarnings("ignore")


@cache
def basic_cases(function):
    return [case for case in cases([function]) if case.level == "basic"]


def failures(source, function):
    names = {}
    exec(source, names)
    verdicts = (judge(case, attempt(names[function], case.arguments)) for case in basic_cases(function))
    return (verdict for verdict in verdicts if verdict.status != "passed")


@pytest.mark.parametrize("function", sorted({case.function for case in cases()}))
def test_plain_algorithms_pass_every_basic_case(function):
    assert not list(failures(SOURCE, function))


@pytest.mark.parametrize(("function", "text", "replacement", "cause"), MUTANTS)
def test_a_planted_fault_is_caught(function, text, replacement, cause):
    assert SOURCE.count(text) == 1
    assert any(cause in verdict.cause for verdict in failures(SOURCE.replace(text, replacement), function))


@pytest.mark.parametrize("function", sorted({case.function for case in cases()}))
def test_shrinking_raises_no_false_alarm(function):
    names = {}
    exec(SOURCE, names)
    for small in (small for case in basic_cases(function) for small in case.smaller() if len(small.size.shape) < 5):
        verdict = judge(small, attempt(names[function], small.arguments))
        assert verdict.status == "passed", (small.size, verdict)
