"""Plain NumPy arithmetic that judges results. It never uses the fast side. Trains are lists of cores."""

import math

import numpy as np
from hypothesis import strategies as st

from ttref.reference import add
from ttref.verify.inputs import gaussian, scaled

EPS = np.finfo(float).eps
THRESHOLD = 30  # LAPACK's limit on error / (steps * size * eps)
METHODS = ["auto", "svd"]

# ---- arithmetic ----


def merged(cores):
    """Three-way cores, whether the train is a tensor or a matrix."""
    return [np.reshape(core, (core.shape[0], -1, core.shape[-1])) for core in cores]


def dense(cores):
    """The tensor of three-way cores, or the matrix of four-way ones."""
    full = np.ones((1, 1))
    for core in cores:
        full = (full @ core.reshape(len(core), -1)).reshape(-1, core.shape[-1])
    full = full.reshape([size for core in cores for size in core.shape[1:-1]])
    if cores[0].ndim == 3:
        return full
    rows_first = [*range(0, full.ndim, 2), *range(1, full.ndim, 2)]
    return full.transpose(rows_first).reshape(math.prod(full.shape[::2]), -1)


def frobenius(array):
    """The norm of a dense array, at scales where squares overflow too."""
    magnitudes = np.abs(np.ravel(array)).astype(float)
    largest = magnitudes.max()
    return largest * np.linalg.norm(magnitudes / largest) if largest else 0.0


def norm(cores):
    r = np.ones((1, 1))
    for core in merged(cores):
        r = np.linalg.qr(np.tensordot(r, core, 1).reshape(-1, core.shape[-1]), mode="r")
    return abs(r.item())


def magnitude(cores):
    """The norm that the train would have if none of its terms cancelled."""
    return norm([np.abs(core) for core in cores])


def distance(x, y):
    return norm(add(x, scaled(y, -1)))


def corewise(subscripts, x, y):
    """The exact product whose physical modes combine as in `subscripts`, for example "ij,j->i"."""
    left, right, out = subscripts.replace("->", ",").split(",")
    cores = [np.einsum(f"p{left}q,r{right}s->pr{out}qs", a, b) for a, b in zip(x, y, strict=True)]
    return [core.reshape(core.shape[0] * core.shape[1], *core.shape[2:-2], -1) for core in cores]


def right_orthogonal(cores):
    cores = merged(cores)
    for n in reversed(range(1, len(cores))):
        q, r = np.linalg.qr(cores[n].reshape(len(cores[n]), -1).T)
        cores[n - 1 : n + 1] = cores[n - 1] @ r.T, q.T.reshape(-1, *cores[n].shape[1:])
    return cores


def svd_sweep(source, rtol=0.0, max_rank=None):
    """Textbook TT-SVD of a dense array or a train: the singular values kept at each bond, and the absolute error."""
    is_dense = isinstance(source, np.ndarray)
    cores = None if is_dense else right_orthogonal(source)
    shape = source.shape if is_dense else [core.shape[1] for core in cores]
    rest = source if is_dense else cores[0]
    unit = frobenius(rest) or 1.0
    rest, rank, spectra, lost = rest / unit, 1, [], 0.0
    for n, size in enumerate(shape[:-1]):
        rest = rest.reshape(rank * size, -1)
        u, s, _ = np.linalg.svd(np.linalg.qr(rest.T, mode="r").T, full_matrices=False)
        tails = np.cumsum(s[::-1] ** 2)
        rank = min(max(1, int(np.sum(tails > rtol**2 / (len(shape) - 1)))), max_rank or len(s))
        spectra.append(s[:rank])
        lost += np.sum(s[rank:] ** 2)
        rest = u[:, :rank].conj().T @ rest
        if not is_dense:
            rest = np.tensordot(rest, cores[n + 1], 1)
    return spectra, unit * math.sqrt(lost)


# ---- judgements ----


def scaled_error(error, size, steps):
    """The error in units of `steps` roundings at magnitude `size`. A zero size allows no error at all."""
    return float(error) / max(float(size * steps * EPS), float(np.finfo(float).smallest_subnormal))


def assert_close(got, expected, size=None, steps=1):
    assert np.shape(got) == np.shape(expected)
    ratio = scaled_error(frobenius(got - expected), frobenius(expected) if size is None else size, steps)
    assert ratio < THRESHOLD, f"scaled error {ratio:.3g}"


def assert_compressed(result, exact, *, rtol=None, max_rank=None, size=None):
    """Hold `result` to all that a compression promises, and return the relative error that it made.

    `exact` is a dense tensor or a train; `size` is the norm of its parts, where they cancel.
    """
    cores = merged(result.cores)
    shape = tuple(core.shape[1] for core in cores)
    if isinstance(exact, np.ndarray):
        exact = exact.astype(np.result_type(exact, float), copy=False)
        assert shape == exact.shape
        whole, made = frobenius(exact), frobenius(dense(cores) - exact)
    else:
        assert [core.shape[1:-1] for core in result.cores] == [core.shape[1:-1] for core in exact]
        whole, made = norm(exact), distance(cores, merged(exact))
    assert result.dtype == (np.result_type(float, *exact) if isinstance(exact, list) else exact.dtype)
    size = max(size or 0.0, whole)
    if size == 0:
        assert (made, result.error, set(result.ranks)) == (0, 0, {1})
        return 0.0
    rounding = THRESHOLD * EPS * len(shape) * size
    if whole <= rounding:  # nothing is left but noise, so only its size has a meaning
        assert made <= 2 * rounding
        return made / size
    made, rounding, rtol = made / whole, rounding / whole, rtol or 0.0

    spectra, textbook_error = svd_sweep(exact, max(rtol, EPS), max_rank)
    allowed = max(rtol, 1.5 * textbook_error / whole) if max_rank else rtol
    assert made <= allowed + rounding, f"error {made:.3g} is above {allowed:.3g}"
    assert max(result.ranks) <= (max_rank or math.inf), f"ranks {result.ranks} pass the cap"
    assert abs(result.error - made) <= 0.01 * made + rounding, f"reported error {result.error:.4g}, made {made:.4g}"
    ranks = [1, *map(len, spectra), 1]
    needed = sum(map(math.prod, zip(ranks, shape, ranks[1:])))
    assert result.storage <= 1.5 * needed, f"ranks {result.ranks} where TT-SVD needs {ranks}"
    essential = (1, *(max(1, int(np.sum(s > EPS))) for s in svd_sweep(cores)[0]), 1)
    assert tuple(result.ranks) == essential, f"ranks {result.ranks} are redundant: {essential} would do"
    return made


# ---- inputs ----


def smooth(shape):
    """A damped chirp with a sharp peak, sampled along the flattened array."""
    t = np.linspace(0, 1, math.prod(shape))
    return (np.cos(150 * t**2) / (1 + 3 * t) + 1 / np.hypot(1, 40 * (t - 0.6))).reshape(shape)


def with_noise(array, level, seed=0):
    noise = gaussian(np.random.default_rng(seed), array.shape, array.dtype)
    return array + level * frobenius(array) / frobenius(noise) * noise


limits = st.fixed_dictionaries(
    {"rtol": st.sampled_from([None, 0.3, 1e-3, 1e-6, 1e-9, 1e-12]), "max_rank": st.sampled_from([None, None, 1, 2])}
)


def modes(cores, axis=1):
    return tuple(core.shape[axis] for core in cores)
