"""TensorLy."""

from functools import partial
from typing import Any

import numpy as np
import tensorly
from tensorly.decomposition import tensor_train

from ttref import reference
from ttref.verify.adapters import Train

NOTES = """It takes ranks and no tolerance, so `from_dense` is told the ranks that TT-SVD needs. `tensorly:symeig` uses
`svd="symeig_svd"`, which works on Gram matrices."""


def to_library(cores: Train) -> Any:
    return (tensorly.tt_tensor.TTTensor if cores[0].ndim == 3 else tensorly.tt_matrix.TTMatrix)(cores)


def from_library(train: Any) -> Train:
    return [tensorly.to_numpy(core) for core in train.factors]


def from_dense(array: np.ndarray, rtol: float, svd: str = "truncated_svd") -> Train:
    ranks = [*map(len, reference.from_dense(array, rtol=rtol)), 1]
    return from_library(tensor_train(array, ranks, svd=svd))


def to_dense(x: Train) -> np.ndarray:
    return to_library(x).to_tensor()


VARIANTS = {"symeig": {"from_dense": partial(from_dense, svd="symeig_svd")}}
