"""The diagrams on the pages in papers/, each drawn from a real train or network."""

import numpy as np

from .. import gallery, networks
from ..diagrams import Diagram, network_diagram
from ..fast.frames import frame
from ..fast.trains import TTMatrix


def _sandwich(order: int, gap: int | None) -> Diagram:
    """A bra, an operator and a ket; without core `gap` of bra and ket, or else cut off on the right."""
    parts = []
    for n in range(order):
        left = 1 if n == 0 else None
        right = 1 if n == order - 1 and gap is not None else None
        parts.append((np.zeros((left or 5, 2, 2, right or 5)), [f"p{n}", f"a{n}", f"b{n}", f"p{n + 1}"], n + 1j))
        for leg, height in (("a", 0j), ("b", 2j)):
            if n != gap:
                parts.append(
                    (np.zeros((left or 8, 2, right or 8)), [f"r{leg}{n}", f"{leg}{n}", f"r{leg}{n + 1}"], n + height)
                )
    tensors, indices, places = zip(*parts)
    names = [name for names in indices for name in names]
    return network_diagram(tensors, indices, [name for name in names if names.count(name) == 1], "Environments", places)


def diagrams() -> dict[str, Diagram]:
    """Each picture by the name of its file."""
    x, full = gallery.random([4] * 5, 3), np.ones
    digits = [full((1, 2, 3)), full((3, 2, 3)), full((3, 4, 1))]
    grid = [[full((1 + (r > 0), 1 + (c > 0), 4, 1 + (c < 3), 1 + (r < 2))) for c in range(4)] for r in range(3)]
    wall = [[full((1 + (c > 0), 4, 1 + (c < 4), 1 + (r == 1 or c % 2 == r // 2))) for c in range(5)] for r in range(3)]
    drawn = {
        "train": x,
        "orthogonal": x.orthogonalize(2),
        "matrix": TTMatrix([full((1 + 2 * (n > 0), 4, 6, 1 + 2 * (n < 4))) for n in range(5)]),
        "frame": frame(x.orthogonalize(2), 2),
        "ring": networks.ring([full((3, 4, 3))] * 6),
        "tree": networks.hierarchical_svd(gallery.random([3] * 8, 2).to_dense(), rtol=1e-9),
        "peps": networks.peps(grid),
        "honeycomb": networks.honeycomb(wall),
        "mera": networks.mera(full((2, 2)), [([full([2] * 3)] * n, [full([2] * 4)] * n) for n in (2, 4)]),
        "distributed": networks.distributed_tucker([full((2, 4, 2))] * 3, [digits] * 3),
    }
    pictures = {name: thing.diagram() for name, thing in drawn.items()}  # type: ignore[attr-defined]
    return pictures | {"environment": _sandwich(3, None), "projection": _sandwich(5, 2)}
