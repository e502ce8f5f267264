"""Tensor trains, fast and checked. The public names are loaded on first use, so importing is instant."""

from importlib import import_module
from typing import Any

_NAMES = {
    "fast.trains": ["TT", "TTMatrix"],
    "fast.indices": ["ravel_index", "unravel_index"],
    "fast.contractions": ["contract", "khatri_rao", "mode_product", "multilinear_product", "partial_trace", "unfold"],
    "fast.products": ["ac_product", "hadamard", "kron", "matmul", "outer", "strong_kron", "vdot"],
    "fast.frames": ["frame", "interface", "project"],
    "fast.quantization": ["Quantized", "quantize"],
    "fast.block": ["BlockTT"],
    "fast.operators": ["Congruence", "trace_product"],
    "fast.eigen": ["eigsh", "trace_penalty_minimizer"],
    "fast.singular": ["svds"],
    "fast.linear": ["lstsq", "solve"],
    "fast.results": ["CcaResult", "ConvergenceError", "CrossResult", "EigResult", "SolveResult", "SvdResult", "Sweep"],
    "fast.cross": ["cross", "entrywise"],
    "fast.sparse": ["Sparse", "entries_above"],
    "fast.alternating": ["Components"],
    "fast.pca": ["generalized_sparse_pca", "nonnegative_sparse_pca", "smooth_pca", "sparse_pca", "sparse_svd"],
    "fast.cca": ["cca", "kernel_cca", "sparse_cca"],
    "fast.embedding": ["Embedding", "centering_matrix", "class_matrix", "degree_matrix", "embed"],
    "io": ["load", "save"],
    "verify.libraries": ["from_library", "to_library"],
}
_HOME = {name: module for module, names in _NAMES.items() for name in names}
_SUBMODULES = ["gallery", "networks", "plot", "reference", "testing", "verify"]
__all__ = [*_HOME, *_SUBMODULES]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"ttref.{name}")
    if name not in _HOME:
        raise AttributeError(f"module 'ttref' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"ttref.{_HOME[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
