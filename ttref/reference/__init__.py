"""The paper, literally: dense NumPy with the paper's symbols and no cleverness.

A train is a list of cores, (R, I, R') or (P, I, J, P'). Positions count from 0. The operations of section II take
dense arrays; those of sections V to VII take lists of cores. Most cost exponentially much in the number of cores.
"""

from . import networks
from .cca import canonical_pairs, cca, cca_by_sweeps, centered, correlation, covariances, kernel_cca, sparse_cca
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
from .cross import cross, skeleton
from .decomposition import from_dense
from .eigen import eigsh, eigsh_by_sweeps, inverse_root, rayleigh_quotient, trace_penalty, trace_penalty_minimizer
from .embedding import embed, embedding_pencil
from .frames import frame, interface, merged_core, orthogonalize, project, subtrain
from .indices import ravel_index, unravel_index
from .linear import least_squares_cost, lstsq, lstsq_by_sweeps, solve, solve_by_sweeps
from .measures import log2_distance, log2_magnitude, log2_norm, normalized, scaled_vdot
from .pca import (
    alternate,
    generalized_sparse_pca,
    lasso,
    nonnegative_sparse_pca,
    penalized,
    penalty,
    shrink,
    smooth_pca,
    sparse_pca,
    sparse_svd,
    within_budget,
)
from .products import ac_product, add, hadamard, matmul, matvec_by_fibres, norm, vdot
from .quantization import quantize, tensorize
from .rounding import round
from .singular import smallest_by_sweeps, svds, svds_by_sweeps
from .sweeps import block_to_dense, shift, sweep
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
    "ac_product", "add", "alternate", "block_matrix", "block_to_dense", "canonical_pairs", "cca", "cca_by_sweeps",
    "centered", "chained_contractions", "contract", "correlation", "covariances", "cross", "eigsh", "eigsh_by_sweeps",
    "embed", "embedding_pencil", "entries", "entries_by_slices", "frame", "from_dense", "generalized_sparse_pca",
    "hadamard", "interface", "inverse_root", "kernel_cca", "khatri_rao", "kron", "lasso", "least_squares_cost",
    "log2_distance", "log2_magnitude", "log2_norm", "lstsq", "lstsq_by_sweeps", "matmul", "matvec_by_fibres",
    "merged_core", "mode_product", "multilinear_product", "networks",
    "nonnegative_sparse_pca", "norm", "normalized",
    "orthogonalize", "outer", "partial_trace", "penalized", "penalty", "project", "quantize", "ravel_index",
    "rayleigh_quotient", "round", "scaled_vdot", "shift", "shrink", "skeleton", "smallest_by_sweeps", "smooth_pca",
    "solve", "solve_by_sweeps", "sparse_cca", "sparse_pca", "sparse_svd", "strong_kron", "strong_kron_chain",
    "subtrain", "sum_of_kronecker_products", "sum_of_outer_products", "svds", "svds_by_sweeps", "sweep", "tensorize",
    "to_dense", "trace", "trace_penalty", "trace_penalty_minimizer", "transpose", "unfold", "unravel_index", "vdot",
    "within_budget",
]  # fmt: skip
