"""Section VII: (27)-(40). For complex trains, the transposes in (37)-(40) are conjugate transposes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from .. import reference as ref
from ..fast.contractions import unfold
from ..fast.frames import frame, interface, project
from ..fast.products import strong_kron
from ..fast.trains import TT, TTMatrix
from ..reference.trains import Cores
from .comparison import Inputs
from .entry import FRAMED, VECTORISED, Equation, Erratum
from .inputs import Draw
from .trains import shape_of


def _split(draw: Draw, width: int = 1) -> Inputs:
    G = draw.train()
    return {"G": G, "n": draw.position(len(G) - width + 1)}


_split_pair = partial(_split, width=2)


def _subtrain_fast(G: Cores, n: int, side: str) -> np.ndarray:
    M = interface(TT(G), n, side).to_dense()
    return M.T.reshape(*shape_of(G[:n]), -1) if side == "left" else M.reshape(-1, *shape_of(G[n + 1 :]))


def _frame_times(G: Cores, n: int, width: int, g: np.ndarray) -> Any:
    F = frame(TT(G), n, width)
    return F @ TT.from_dense(g.reshape(F.col_shape))


def _through_frame_reference(G: Cores, n: int, width: int) -> tuple:
    g = G[n] if width == 1 else ref.merged_core(G, n)
    return (ref.frame(G, n, width) @ g.ravel()).reshape(shape_of(G)), list(G)


def _through_frame_fast(G: Cores, n: int, width: int) -> tuple:
    x = _frame_times(G, n, width, G[n] if width == 1 else strong_kron(G[n], G[n + 1]))
    return x, x


def _unfolding_reference(G: Cores, n: int) -> np.ndarray:
    return ref.unfold(G[n], [1]) @ np.kron(ref.interface(G, n, "left"), ref.interface(G, n, "right"))


def _one_from_two_reference(G: Cores, n: int) -> tuple:
    (R, I, _), (_, J, S) = G[n].shape, G[n + 1].shape
    F = ref.frame(G, n, 2)
    return F @ np.kron(ref.unfold(G[n], [2]).T, np.eye(J * S)), F @ np.kron(np.eye(R * I), ref.unfold(G[n + 1], [0]).T)


def _eigenvalue_bounds(grams: Sequence[np.ndarray]) -> np.ndarray:
    """1 -/+ the greatest distance from an identity. The matrices themselves may differ in size between versions."""
    distance = np.max([np.linalg.norm(gram - np.eye(len(gram)), 2) for gram in grams])
    return np.array([1 - distance, 1 + distance])


def _left_grams(G: Cores) -> tuple:
    unfoldings = [core.reshape(-1, core.shape[-1]).T for core in G[:-1]]
    return _eigenvalue_bounds([M @ M.conj().T for M in unfoldings]), list(G)


def _right_grams(G: Cores) -> tuple:
    unfoldings = [core.reshape(len(core), -1) for core in G[1:]]
    return _eigenvalue_bounds([M @ M.conj().T for M in unfoldings]), list(G)


def _frame_gram_reference(G: Cores, n: int, width: int) -> np.ndarray:
    F = ref.frame(ref.orthogonalize(G, n), n, width)
    return _eigenvalue_bounds([F.conj().T @ F])


def _frame_gram_fast(G: Cores, n: int, width: int) -> np.ndarray:
    x = TT(G).orthogonalize(n)
    return _eigenvalue_bounds([project(TTMatrix.eye(x.shape), x, n, width).to_dense()])


def _example(draw: Draw) -> list[np.ndarray]:
    return draw.cores((3, 4, 5, 6), ranks=(2, 3, 4))


def _merged_core_under_34(draw: Draw, printed: bool) -> tuple[Any, Any]:
    G = _example(draw)
    G_3, G_1 = ref.unfold(G[1], [2]), ref.unfold(G[2], [0])
    return ref.to_dense(G).ravel(), ref.frame(G, 1, 2) @ ((G_3 if printed else G_3.T) @ G_1).ravel()


def _mode_in_35(draw: Draw, printed: bool) -> tuple[Any, Any]:
    G, n = _example(draw), 2
    interfaces = np.kron(ref.interface(G, n, "left"), ref.interface(G, n, "right"))
    return ref.unfold(ref.to_dense(G), [n]), ref.unfold(G[n], [n if printed else 1]) @ interfaces


def _factors_in_36(draw: Draw, printed: bool) -> tuple[Any, Any]:
    G = _example(draw)
    G_3, identity = ref.unfold(G[1], [2]), np.eye(G[2][0].size)
    return ref.frame(G, 2), ref.frame(G, 1, 2) @ (np.kron(identity, G_3.T) if printed else np.kron(G_3.T, identity))


def _gram_order(center: int, mode: int) -> Callable[[Draw, bool], tuple[Any, Any]]:
    def sides(draw: Draw, printed: bool) -> tuple[Any, Any]:
        M = ref.unfold(ref.orthogonalize(_example(draw), center)[1], [mode])
        return np.eye(len(M)), M.conj().T @ M if printed else M @ M.conj().T

    return sides


_LEFT, _RIGHT = r"G^{\lt n}_{(n)}", r"G^{\gt n}_{(1)}"

EQUATIONS = [
    Equation(
        label="27",
        section="VII",
        meaning="The subtrain before core n",
        formula=r"G^{\lt n} = G^{(1)} \times_3^1 \cdots \times_3^1 G^{(n-1)} "
        r"\in \mathbb{R}^{I_1 \times \dots \times I_{n-1} \times R_{n-1}}",
        inputs=_split,
        reference=partial(ref.subtrain, side="left"),
        fast=partial(_subtrain_fast, side="left"),
        uses=(ref.subtrain, interface),
        data_limit=VECTORISED,
    ),
    Equation(
        label="28",
        section="VII",
        meaning="The subtrain after core n",
        formula=r"G^{\gt n} = G^{(n+1)} \times_3^1 \cdots \times_3^1 G^{(N)} "
        r"\in \mathbb{R}^{R_n \times I_{n+1} \times \dots \times I_N}",
        inputs=_split,
        reference=partial(ref.subtrain, side="right"),
        fast=partial(_subtrain_fast, side="right"),
        uses=(ref.subtrain, interface),
        data_limit=VECTORISED,
    ),
    Equation(
        label="29",
        section="VII",
        meaning="Left interface matrix",
        formula=_LEFT + r" \in \mathbb{R}^{R_{n-1} \times I_1 \cdots I_{n-1}}",
        inputs=_split,
        reference=partial(ref.interface, side="left"),
        fast=lambda G, n: interface(TT(G), n, "left"),
        uses=(ref.interface, interface),
        data_limit=VECTORISED,
    ),
    Equation(
        label="30",
        section="VII",
        meaning="Right interface matrix",
        formula=_RIGHT + r" \in \mathbb{R}^{R_n \times I_{n+1} \cdots I_N}",
        inputs=_split,
        reference=partial(ref.interface, side="right"),
        fast=lambda G, n: interface(TT(G), n, "right"),
        uses=(ref.interface, interface),
        data_limit=VECTORISED,
    ),
    Equation(
        label="31",
        section="VII",
        meaning="Frame equation: x is linear in one core",
        formula=r"x = G_{\ne n}\, \mathrm{vec}(G^{(n)})",
        inputs=_split,
        reference=partial(_through_frame_reference, width=1),
        fast=partial(_through_frame_fast, width=1),
        uses=(ref.frame, frame),
        data_limit=FRAMED,
    ),
    Equation(
        label="32",
        section="VII",
        meaning="Frame matrix of one core",
        formula=rf"G_{{\ne n}} = ({_LEFT})^T \otimes I_{{I_n}} \otimes ({_RIGHT})^T",
        inputs=_split,
        reference=ref.frame,
        fast=lambda G, n: frame(TT(G), n),
        uses=(ref.frame, frame),
        data_limit=FRAMED,
    ),
    Equation(
        label="33",
        section="VII",
        meaning="Frame equation for two merged cores",
        formula=r"x = G_{\ne n, n+1}\, \mathrm{vec}(G^{(n)} \times_3^1 G^{(n+1)})",
        inputs=_split_pair,
        reference=partial(_through_frame_reference, width=2),
        fast=partial(_through_frame_fast, width=2),
        uses=(ref.frame, ref.merged_core, frame),
        data_limit=FRAMED,
    ),
    Equation(
        label="34",
        section="VII",
        meaning="Frame matrix of two cores",
        formula=r"G_{\ne n, n+1} = (G^{\lt n}_{(n)})^T \otimes I_{I_n} \otimes I_{I_{n+1}} "
        r"\otimes (G^{\gt n+1}_{(1)})^T",
        inputs=_split_pair,
        reference=partial(ref.frame, width=2),
        fast=lambda G, n: frame(TT(G), n, 2),
        uses=(ref.frame, frame),
        errata=(
            Erratum(
                "the merged core is $G^{(n)}_{(3)} G^{(n+1)}_{(1)}$",
                "it is $(G^{(n)}_{(3)})^T G^{(n+1)}_{(1)}$",
                _merged_core_under_34,
            ),
        ),
        data_limit=FRAMED,
    ),
    Equation(
        label="35",
        section="VII",
        meaning="Mode-n unfolding from a core and the interfaces",
        formula=rf"X_{{(n)}} = G^{{(n)}}_{{(2)}}\, ({_LEFT} \otimes {_RIGHT})",
        inputs=_split,
        reference=_unfolding_reference,
        fast=lambda G, n: unfold(TT(G), [n]),
        uses=(ref.unfold, ref.interface, unfold),
        errata=(Erratum("the core is unfolded along mode $n$", "it is unfolded along mode 2", _mode_in_35),),
        data_limit=2**18,
    ),
    Equation(
        label="36",
        section="VII",
        meaning="One-core frames from the two-core frame",
        formula=r"G_{\ne n+1} = G_{\ne n, n+1} ((G^{(n)}_{(3)})^T \otimes I), \quad "
        r"G_{\ne n} = G_{\ne n, n+1} (I \otimes (G^{(n+1)}_{(1)})^T)",
        inputs=_split_pair,
        reference=_one_from_two_reference,
        fast=lambda G, n: (frame(TT(G), n + 1), frame(TT(G), n)),
        uses=(ref.frame, frame),
        errata=(
            Erratum(
                r"the last factor is $I \otimes (G^{(n)}_{(3)})^T$",
                r"it is $(G^{(n)}_{(3)})^T \otimes I$",
                _factors_in_36,
            ),
        ),
        data_limit=FRAMED,
    ),
    Equation(
        label="37",
        section="VII",
        meaning="Left-orthogonal cores",
        formula=r"G^{(k)}_{(3)} (G^{(k)}_{(3)})^T = I_{R_k}, \quad k \lt n",
        inputs=lambda draw: {"G": draw.train()},
        reference=lambda G: _left_grams(ref.orthogonalize(G, len(G) - 1)),
        fast=lambda G: _left_grams(TT(G).orthogonalize(len(G) - 1).cores),
        uses=(ref.orthogonalize, TT.orthogonalize),
        errata=(Erratum("$G_{(3)}^T G_{(3)} = I$", "$G_{(3)} G_{(3)}^T = I$", _gram_order(center=3, mode=2)),),
        data_limit=VECTORISED,
    ),
    Equation(
        label="38",
        section="VII",
        meaning="Right-orthogonal cores",
        formula=r"G^{(p)}_{(1)} (G^{(p)}_{(1)})^T = I_{R_{p-1}}, \quad p \gt n",
        inputs=lambda draw: {"G": draw.train()},
        reference=lambda G: _right_grams(ref.orthogonalize(G, 0)),
        fast=lambda G: _right_grams(TT(G).orthogonalize(0).cores),
        uses=(ref.orthogonalize, TT.orthogonalize),
        errata=(Erratum("$G_{(1)}^T G_{(1)} = I$", "$G_{(1)} G_{(1)}^T = I$", _gram_order(center=0, mode=0)),),
        data_limit=VECTORISED,
    ),
    Equation(
        label="39",
        section="VII",
        meaning="The one-core frame is then orthonormal",
        formula=r"G_{\ne n}^T\, G_{\ne n} = I",
        inputs=_split,
        reference=partial(_frame_gram_reference, width=1),
        fast=partial(_frame_gram_fast, width=1),
        uses=(ref.orthogonalize, ref.frame, TT.orthogonalize, project),
        data_limit=FRAMED,
    ),
    Equation(
        label="40",
        section="VII",
        meaning="So is the two-core frame",
        formula=r"G_{\ne n, n+1}^T\, G_{\ne n, n+1} = I",
        inputs=_split_pair,
        reference=partial(_frame_gram_reference, width=2),
        fast=partial(_frame_gram_fast, width=2),
        uses=(ref.orthogonalize, ref.frame, TT.orthogonalize, project),
        data_limit=FRAMED,
    ),
]
