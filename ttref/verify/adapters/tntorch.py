"""tntorch."""

from typing import Any

import numpy as np
import tntorch
import torch

from ttref.verify.adapters import Train, promoted, real_only

NOTES = "Its in-place methods are called on a clone. `from_dense` is an exact TT-SVD and then `round_tt`."


def to_library(cores: Train) -> Any:
    real_only(*cores)
    tensors = [torch.from_numpy(core) for core in promoted(cores)[0]]
    if cores[0].ndim == 3:
        return tntorch.Tensor(tensors)
    _, rows, columns, ranks = map(list, zip(*(core.shape for core in cores)))
    return tntorch.TTMatrix(tensors, ranks[:-1], rows, columns)


def from_library(train: Any) -> Train:
    return [core.detach().cpu().numpy() for core in (train.tt() if isinstance(train, tntorch.Tensor) else train).cores]


def _in(cores: Train) -> Any:
    torch.set_default_dtype(torch.float64)  # it makes its own tensors in the default type
    return to_library(cores)


def from_dense(array: np.ndarray, rtol: float) -> Train:
    real_only(array)
    torch.set_default_dtype(torch.float64)
    return from_library(tntorch.round_tt(tntorch.Tensor(torch.from_numpy(array * 1.0)), eps=rtol))


def to_dense(x: Train) -> np.ndarray:
    return _in(x).numpy()


def entries(x: Train, index: np.ndarray) -> np.ndarray:
    return _in(x)[index].numpy().reshape(-1)


def norm(x: Train) -> float:
    return tntorch.norm(_in(x)).item()


def vdot(x: Train, y: Train) -> float:
    return tntorch.dot(_in(x), _in(y)).item()


def add(x: Train, y: Train) -> Train:
    return from_library(_in(x) + _in(y))


def hadamard(x: Train, y: Train) -> Train:
    return from_library(_in(x) * _in(y))


def orthogonalize(x: Train, center: int) -> Train:
    train = _in(x).clone()
    train.orthogonalize(center)
    return from_library(train)


def round(x: Train, rtol: float) -> Train:
    return from_library(tntorch.round_tt(_in(x), eps=rtol))


def cross(f: Any, shape: tuple[int, ...], rtol: float) -> Train:
    real_only(f(np.zeros((1, len(shape)), int)))
    torch.set_default_dtype(torch.float64)
    torch.manual_seed(0)
    np.random.seed(0)  # noqa: NPY002 (it samples from the global generator)
    grid, options = [torch.arange(size) * 1.0 for size in shape], {"function_arg": "matrix", "verbose": False}
    return from_library(tntorch.cross(lambda i: torch.tensor(f(i.long().numpy())), grid, eps=rtol, **options))
