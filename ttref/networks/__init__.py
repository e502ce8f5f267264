"""The other tensor networks of section III: one general type, the paper's models on it, and decompositions."""

from ttref.networks.cp import KroneckerSum, cp_als, kronecker_sum
from ttref.networks.models import CP, Tucker, distributed_tucker, honeycomb, mera, pepo, peps, ring, tree
from ttref.networks.network import Network, vdot
from ttref.networks.tucker import hierarchical_svd, hosvd

__all__ = [
    "CP", "KroneckerSum", "Network", "Tucker", "cp_als", "distributed_tucker", "hierarchical_svd", "honeycomb",
    "hosvd", "kronecker_sum", "mera", "pepo", "peps", "ring", "tree", "vdot",
]  # fmt: skip
