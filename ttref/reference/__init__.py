"""The paper, literally: dense NumPy with the paper's symbols and no cleverness.

A train is a list of cores, (R, I, R') or (P, I, J, P'). Positions count from 0. The operations of section II take
dense arrays; those of sections V to VII take lists of cores. Most cost exponentially much in the number of cores.
"""

from .contractions import (
    contract,
    khatri_rao,
    kron,
    mode_product,
    multilinear_product,
    outer,
    partial_trace,
    trace,
    transpose,
    unfold,
)
from .decomposition import from_dense
from .frames import frame, interface, merged_core, orthogonalize, project, subtrain
from .indices import ravel_index, unravel_index
from .products import ac_product, add, hadamard, matmul, matvec_by_fibres, norm, vdot
from .quantization import quantize, tensorize
from .rounding import round
from .trains import (
    block_matrix,
    chained_contractions,
    entries,
    entries_by_slices,
    strong_kron,
    strong_kron_chain,
    sum_of_kronecker_products,
    sum_of_outer_products,
    to_dense,
)

__all__ = [
    "ac_product", "add", "block_matrix", "chained_contractions", "contract", "entries", "entries_by_slices", "frame",
    "from_dense", "hadamard", "interface", "khatri_rao", "kron", "matmul", "matvec_by_fibres", "merged_core",
    "mode_product", "multilinear_product", "norm", "orthogonalize", "outer", "partial_trace", "project", "quantize",
    "ravel_index", "round", "strong_kron", "strong_kron_chain", "subtrain", "sum_of_kronecker_products",
    "sum_of_outer_products", "tensorize", "to_dense", "trace", "transpose", "unfold", "unravel_index", "vdot",
]  # fmt: skip
