"""Trains and operators with known answers, and builders for your own."""

from ttref.gallery.builders import kronecker_sum, local_sum, toeplitz, tridiagonal
from ttref.gallery.functions import exponential, ones, polynomial, random, sine, step
from ttref.gallery.operators import (
    convection_diffusion,
    grid_graph,
    heisenberg,
    henon_heiles,
    hilbert,
    ising,
    laplacian,
    mass,
    qtt_laplacian,
    roughness,
)

__all__ = [
    "convection_diffusion", "exponential", "grid_graph", "heisenberg", "henon_heiles", "hilbert", "ising",
    "kronecker_sum", "laplacian", "local_sum", "mass", "ones", "polynomial", "qtt_laplacian", "random",
    "roughness", "sine", "step", "toeplitz", "tridiagonal",
]  # fmt: skip
