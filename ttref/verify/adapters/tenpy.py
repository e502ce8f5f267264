"""TeNPy, with no conserved charges. It keeps a state's norm beside its cores."""

import math
from functools import cache
from typing import Any

import numpy as np
import tenpy
from tenpy.linalg import np_conserved as npc

from ttref import reference
from ttref.verify.adapters import Train, decline_if, guess, promoted, two_site_ground_state

NOTES = """Its states are normalised, so the adapter carries the norm, and zero is declined. `round` is `compress_svd`,
and `eigsh` finds one state after another by two-site DMRG."""


def _sites(sizes: Any) -> list[Any]:
    return list(map(cache(lambda size: tenpy.Site(npc.LegCharge.from_trivial(size))), sizes))


def to_library(cores: Train) -> Any:
    sites, options = _sites(core.shape[1] for core in cores), {"permute": False, "unit_cell_width": len(cores)}
    if cores[0].ndim == 4:
        decline_if(any(core.shape[1] != core.shape[2] for core in cores), "its operators are square")
        return tenpy.MPO.from_Wflat(
            sites, [w.transpose(1, 2, 0, 3) for w in promoted(cores)[0]], IdL=0, IdR=-1, **options
        )
    # It would discard the norm, and at rank 1 not even normalise.
    unit, exponent = reference.normalized(cores)
    size = float(np.linalg.norm(unit[-1]))
    decline_if(size == 0 or abs(exponent) > 1000, "a state needs a nonzero norm within float64")
    unit = promoted([*unit[:-1], unit[-1] / size])[0]
    psi = tenpy.MPS.from_Bflat(sites, [core.transpose(1, 0, 2) for core in unit], form=None, **options)
    if max(map(len, unit)) == 1:
        psi.form = [(0.0, 1.0)] * len(unit)
    psi.norm = math.ldexp(size, exponent)
    return psi


def from_library(train: Any) -> Train:
    if train.bc != "finite":
        raise ValueError(f"only finite TeNPy networks are trains, not {train.bc!r} ones")
    if isinstance(train, tenpy.MPO):
        cores = [train.get_W(n).transpose(["wL", "p", "p*", "wR"]).to_ndarray() for n in range(train.L)]
        cores[0] = cores[0][[train.get_IdL(0)]]
        return [*cores[:-1], cores[-1][..., [train.get_IdR(train.L - 1)]]]
    first, *cores = (train.get_B(n, "B").transpose(["vL", "p", "vR"]).to_ndarray() for n in range(train.L))
    return [train.norm * first, *cores]


_in, _out = to_library, from_library


def _cut(rtol: float, order: int) -> dict[str, Any]:
    return {"trunc_cut": rtol / math.sqrt(max(order - 1, 1)), "chi_max": None, "svd_min": None}


def from_dense(array: np.ndarray, rtol: float) -> Train:
    decline_if(not array.any(), "a state needs a nonzero norm")
    labels = [f"p{n}" for n in range(array.ndim)]
    full = npc.Array.from_ndarray_trivial(array, array.dtype, labels)
    psi = tenpy.MPS.from_full(_sites(array.shape), full, cutoff=0.0, normalize=False, unit_cell_width=array.ndim)
    psi.compress_svd(_cut(rtol, array.ndim))
    return _out(psi)


def vdot(x: Train, y: Train) -> complex:
    return _in(x).overlap(_in(y))


def round(x: Train, rtol: float) -> Train:
    psi = _in(x)
    psi.compress_svd(_cut(rtol, len(x)))
    return _out(psi)


def eigsh(A: Train, k: int, rtol: float) -> tuple[list[float], list[Train]]:
    two_site_ground_state(A, 1)
    H, values, states = _in(A), [], list[Any]()
    decline_if(len({core.shape[1] for core in A}) > 1, "a chain lattice has one kind of site")
    model = tenpy.MPOModel(tenpy.Chain(len(A), H.sites[0]), H)
    for _ in range(k):
        start = [np.roll(core, len(states)) for core in promoted(guess(A), A)[0]]
        psi = _in(start)
        psi.norm = 1.0
        options = {"trunc_params": _cut(rtol, len(A)), "max_E_err": rtol**2, "max_S_err": rtol, "max_sweeps": 30}
        values.append(tenpy.TwoSiteDMRGEngine(psi, model, options, orthogonal_to=list(states)).run()[0])
        decline_if(states and values[-1] > -1e-6, "it documents that excited states need negative energies")
        states.append(psi)
    return values, list(map(_out, states))
