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
from .eigen import eigsh, eigsh_by_sweeps, inverse_root, rayleigh_quotient, trace_penalty, trace_penalty_minimizer
from .frames import frame, interface, merged_core, orthogonalize, project, subtrain
from .indices import ravel_index, unravel_index
from .linear import least_squares_cost, lstsq, lstsq_by_sweeps, solve, solve_by_sweeps
from .measures import log2_distance, log2_magnitude, log2_norm, normalized, scaled_vdot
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
    "ac_product", "add", "block_matrix", "block_to_dense", "chained_contractions", "contract", "eigsh",
    "eigsh_by_sweeps", "entries", "entries_by_slices", "frame", "from_dense", "hadamard", "interface", "inverse_root",
    "khatri_rao", "kron", "least_squares_cost", "log2_distance", "log2_magnitude", "log2_norm", "lstsq",
    "lstsq_by_sweeps", "matmul", "matvec_by_fibres", "merged_core", "mode_product", "multilinear_product", "norm",
    "normalized", "orthogonalize", "outer", "partial_trace", "project", "quantize", "ravel_index", "rayleigh_quotient",
    "round", "scaled_vdot", "shift", "smallest_by_sweeps", "solve", "solve_by_sweeps", "strong_kron",
    "strong_kron_chain", "subtrain", "sum_of_kronecker_products", "sum_of_outer_products", "svds", "svds_by_sweeps",
    "sweep", "tensorize", "to_dense", "trace", "trace_penalty", "trace_penalty_minimizer", "transpose", "unfold",
    "unravel_index", "vdot",
]  # fmt: skip
