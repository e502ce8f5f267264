"""torchTT."""

from typing import Any

import numpy as np
import torch
import torchtt

from ttref.verify.adapters import Train, promoted, real_only

NOTES = (
    "Operands are given one floating type, as PyTorch requires. `solve` is `amen_solve`, and `cross` is `dmrg_cross`."
)


def to_library(cores: Train) -> Any:
    return torchtt.TT([torch.from_numpy(core) for core in cores])


def from_library(train: Any) -> Train:
    return [core.detach().cpu().resolve_conj().numpy() for core in train.cores]


def _in(*trains: Train) -> list[Any]:
    torch.manual_seed(0)
    return list(map(to_library, promoted(*trains)))


def from_dense(array: np.ndarray, rtol: float) -> Train:
    return from_library(torchtt.TT(torch.from_numpy(promoted([array])[0][0]), eps=rtol))


def to_dense(x: Train) -> np.ndarray:
    return _in(x)[0].numpy()


def entries(x: Train, index: np.ndarray) -> np.ndarray:
    return _in(x)[0].apply_mask(torch.from_numpy(index)).numpy().reshape(-1)


def norm(x: Train) -> float:
    return _in(x)[0].norm().item()


def vdot(x: Train, y: Train) -> complex:
    return torchtt.dot(*_in(y, x)).item()  # it conjugates its second argument


def add(x: Train, y: Train) -> Train:
    a, b = _in(x, y)
    return from_library(a + b)


def hadamard(x: Train, y: Train) -> Train:
    a, b = _in(x, y)
    return from_library(a * b)


def matvec(A: Train, x: Train) -> Train:
    a, b = _in(A, x)
    return from_library(a @ b)


matmat = matvec


def round(x: Train, rtol: float) -> Train:
    return from_library(_in(x)[0].round(rtol))


def cross(f: Any, shape: tuple[int, ...], rtol: float) -> Train:
    real_only(f(np.zeros((1, len(shape)), int)))
    torch.manual_seed(0)
    return from_library(torchtt.interpolate.dmrg_cross(lambda i: torch.tensor(f(i.numpy())), list(shape), rtol))


def solve(A: Train, b: Train, rtol: float) -> Train:
    return from_library(torchtt.solvers.amen_solve(*_in(A, b), nswp=60, eps=rtol))
