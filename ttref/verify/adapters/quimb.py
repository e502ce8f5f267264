"""quimb. Its end cores have no outer bond, and its indices go by name."""

from typing import Any

import numpy as np
import quimb.tensor as qtn

from ttref.verify.adapters import Train, decline_if, guess, promoted, squared_cutoff, two_site_ground_state

NOTES = """Cuts use `cutoff_mode="rsum2"`, and `eigsh` is `DMRG2`. Its opt-in `strip_exponent` would pass some
hard cases."""


def to_library(cores: Train) -> Any:
    decline_if(len(cores) < 2, "it needs two sites")
    trimmed = [cores[0][0], *cores[1:-1], cores[-1][..., 0]]
    if cores[0].ndim == 3:
        return qtn.MatrixProductState(trimmed, shape="lpr")
    return qtn.MatrixProductOperator(trimmed, shape="ludr")


def from_library(train: Any) -> Train:
    if train.cyclic:
        raise ValueError("a periodic quimb network is a ring, not a train")
    bonds, cores = [[], *([train.bond(n, n + 1)] for n in range(train.L - 1)), []], []
    for n in range(train.L):
        is_operator = isinstance(train, qtn.MatrixProductOperator)
        modes = [train.upper_ind(n), train.lower_ind(n)] if is_operator else [train.site_ind(n)]
        core = np.asarray(train[n].transpose(*bonds[n], *modes, *bonds[n + 1]).data)
        core = core if bonds[n] else core[None]
        cores.append(core if bonds[n + 1] else core[..., None])
    return [core * 10.0 ** (train.exponent / train.L) for core in cores] if train.exponent else cores


_in, _out = to_library, from_library


def _cut(rtol: float, order: int) -> dict[str, Any]:
    return {"cutoff": squared_cutoff(rtol, order), "cutoff_mode": "rsum2"}


def from_dense(array: np.ndarray, rtol: float) -> Train:
    decline_if(array.ndim < 2, "it needs two sites")
    return _out(qtn.MatrixProductState.from_dense(array * 1.0, array.shape, **_cut(rtol, array.ndim)))


def to_dense(x: Train) -> np.ndarray:
    return np.asarray(_in(x).to_dense()).reshape([core.shape[1] for core in x])


def entries(x: Train, index: np.ndarray) -> np.ndarray:
    train = _in(x)
    return np.array([train.amplitude(row) for row in index])


def norm(x: Train) -> float:
    return _in(x).norm()


def vdot(x: Train, y: Train) -> complex:
    return _in(x).H @ _in(y)


def add(x: Train, y: Train) -> Train:
    return _out(_in(x) + _in(y))


def matvec(A: Train, x: Train) -> Train:
    return _out(_in(A).apply(_in(x)))


matmat = matvec


def orthogonalize(x: Train, center: int) -> Train:
    return _out(_in(*promoted(x)).canonicalize(center))


def round(x: Train, rtol: float) -> Train:
    train = _in(*promoted(x)).copy()
    train.compress(**_cut(rtol, len(x)))
    return _out(train)


def eigsh(A: Train, k: int, rtol: float) -> tuple[list[float], list[Train]]:
    two_site_ground_state(A, k)
    dmrg = qtn.DMRG2(_in(A), bond_dims=256, cutoffs=squared_cutoff(rtol, len(A)), p0=_in(promoted(guess(A), A)[0]))
    dmrg.opts["local_eig_tol"] = rtol / 100
    dmrg.solve(tol=0.0, max_sweeps=10)
    return [dmrg.energy.real], [_out(dmrg.state)]
