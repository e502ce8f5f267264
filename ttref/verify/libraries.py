"""Conversion between ttref's trains and those of other libraries. Both ways copy."""

from typing import Any

import numpy as np

from ttref.fast.base import Train
from ttref.fast.checks import check_type
from ttref.fast.trains import TT, TTMatrix
from ttref.verify.adapter import library_module


def to_library(x: TT | TTMatrix, library: str) -> Any:
    """x as an object of "teneva", "torchtt", "tntorch", "tensorly", "quimb", "seemps", "tenpy" or "pytenet".

    A tensor keeps its modes, and a matrix its dense form. O(storage); for TeNPy, O(N I R^3).

    >>> ttref.to_library(ttref.gallery.ones([2, 3]), "tensorly").to_tensor().shape
    (2, 3)
    """
    check_type(x, Train, "x")
    try:
        return library_module(library).to_library([core.copy() for core in x.cores])
    except NotImplementedError as limit:
        raise ValueError(f"{library} cannot hold x: {limit}") from None


def from_library(train: Any, library: str | None = None, **options: bool) -> TT | TTMatrix:
    """The inverse of `to_library`. Only teneva's plain lists need `library`, and its matrices `operator=True`.

    >>> ttref.from_library(ttref.to_library(ttref.gallery.ones([2, 3]), "tensorly")).shape
    (2, 3)
    """
    if library is None and isinstance(train, list):
        raise ValueError("a plain list does not say which library it is from; pass library='teneva', or use ttref.TT")
    cores = library_module(library or type(train).__module__.partition(".")[0]).from_library(train, **options)
    return (TT if np.ndim(cores[0]) == 3 else TTMatrix)(cores)
