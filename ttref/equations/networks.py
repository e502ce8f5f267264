"""Section III: (6)-(9) and Figs 10-16. Each reference spells out its network's indices by itself."""

from typing import Any

import numpy as np

from .. import networks as fast
from .. import reference as ref
from ..fast.trains import TT
from ..networks import contraction, conversion
from ..networks.network import Network
from ..reference.networks import einsum, merge, ring, ring_to_train, split, tree
from ..reference.trains import Cores
from .comparison import Inputs, to_tolerance
from .entry import Equation, Erratum
from .inputs import Draw
from .operands import generic_array


def _tensors(draw: Draw, spelling: str, most: int = 4) -> list[np.ndarray]:
    """A random tensor for each word, with one size for each letter."""
    letters = sorted(set(spelling) - {" "})
    sizes = {letter: min(size, most) for letter, size in zip(letters, draw.sizes(len(letters)))}
    return [draw.array(*(sizes[letter] for letter in word)) for word in spelling.split()]


def _all_of(X: np.ndarray) -> tuple:
    """The array, its last entry, and its inner product with itself."""
    return X, X.ravel()[-1:], np.vdot(X, X)


def _all_from(x: Network) -> tuple:
    return x.to_dense(), x.entries([[-1] * len(x.shape)]), fast.vdot(x, x)


def _model(label: str, meaning: str, formula: str, spelled: str, build: Any, *uses: Any, most: int = 2) -> Equation:
    """An entry for the network "tensors -> output", which `build` makes from the list of those tensors."""
    spelling, output = spelled.split(" -> ")
    return Equation(
        label=label,
        section="III",
        meaning=meaning,
        formula=formula,
        inputs=lambda draw: {"G": _tensors(draw, spelling, most)},
        reference=lambda G: _all_of(einsum(G, spelling.split(), output)),
        fast=lambda G: _all_from(build(G)),
        uses=(einsum, *uses),
    )


def _ring_cores(draw: Draw) -> list[np.ndarray]:
    R = draw.sizes()
    return [draw.array(R[n - 1], I, R[n]) for n, I in enumerate(draw.sizes())]


def _tree_of(G: Cores) -> tuple:
    return G[0], (G[1], G[2], G[3]), G[4], G[5]


def _split_inputs(draw: Draw) -> Inputs:
    return {"G": generic_array(draw, *draw.sizes(4)), "max_rank": 1 + draw.position(3)}


def _product_and_weights(first: np.ndarray, second: np.ndarray) -> tuple:
    """What the signs of singular vectors leave alone: the product, and the norm of each half."""
    return np.tensordot(first, second, 1), np.array([np.linalg.norm(first), np.linalg.norm(second)])


def _split_entry(label: str, meaning: str, formula: str, rows: list[int], erratum: Erratum) -> Equation:
    return Equation(
        label=label,
        section="III",
        meaning=meaning,
        formula=formula,
        inputs=_split_inputs,
        reference=lambda G, max_rank: _product_and_weights(*split(G, rows, max_rank)),
        fast=lambda G, max_rank: _product_and_weights(
            *Network([G], [range(4)], range(4)).split(0, rows, max_rank=max_rank).tensors
        ),
        uses=(split, Network.split),
        errata=(erratum,),
        compare=to_tolerance,
    )


def _merge_entry(label: str, meaning: str, formula: str, spelling: str) -> Equation:
    return Equation(
        label=label,
        section="III",
        meaning=meaning,
        formula=formula,
        inputs=lambda draw: {"G": _tensors(draw, spelling)},
        reference=lambda G: merge(*G),
        fast=lambda G: Network(G, spelling.split(), "abcd").merge(0, 1).tensors[0],
        uses=(merge, Network.merge, contraction.merged),
    )


def _second_factor(draw: Draw, printed: bool) -> tuple:
    U, s, Vh = np.linalg.svd(M := draw.array(6, 8), full_matrices=False)
    return M, U * s**0.5 @ (Vh.conj().T * s**0.5 if printed else s[:, None] ** 0.5 * Vh)


def _orthogonal_factor(draw: Draw, printed: bool) -> tuple:
    U, s, _ = np.linalg.svd(draw.array(6, 8), full_matrices=False)
    Q = U * s**0.5 if printed else U
    return np.eye(6), Q.conj().T @ Q


def _replaced(G: Cores) -> Network:
    return Network.from_train(TT([G[0][None], np.zeros((len(G[1]), G[2].shape[1], G[3].shape[1])), G[4][..., None]]))


EQUATIONS = [
    Equation(
        label="Fig 10",
        section="III",
        meaning="A ring (tensor chain), and a tree",
        formula=r"x_{i_1 \dots i_N} = \operatorname{tr}\big(G^{(1)}(i_1) \cdots G^{(N)}(i_N)\big), \qquad "
        r"U_t = (U_{t_1} \otimes U_{t_2})\, G_t",
        inputs=lambda draw: {"G": _ring_cores(draw), "H": _tensors(draw, "abc dea id je kb lc")},
        reference=lambda G, H: (*_all_of(ring(G)), tree(_tree_of(H)).ravel()),
        fast=lambda G, H: (*_all_from(fast.ring(G)), fast.tree(_tree_of(H)).to_dense().ravel()),
        uses=(ring, tree, fast.ring, fast.tree, contraction.plan),
    ),
    _model(
        "Fig 11",
        "Trains whose cores have none to three modes",
        r"x_{\mathbf{i}_1 \dots \mathbf{i}_N} = G^{(1)}(\mathbf{i}_1) \cdots G^{(N)}(\mathbf{i}_N), \quad "
        r"\mathbf{i}_n = (),\ (i_n),\ (i_n, j_n),\ \dots",
        "a aib bjkc clmn -> ijklmn",
        lambda G: Network(G, ["a", "aib", "bjkc", "clmn"], "ijklmn"),
        contraction.contract,
        most=3,
    ),
    _model(
        "Fig 12",
        "A grid of tensors: PEPS and PEPO",
        r"x_{\mathbf{i}, \mathbf{j}} = \sum_{\mathbf{h}, \mathbf{v}} \prod_{m, n} "
        r"g^{(m, n)}_{v_{m,n},\, h_{m,n},\, i_{m,n},\, j_{m,n},\, h_{m,n+1},\, v_{m+1,n}}",
        "saiIbu tbjJav uckKds vdct -> ijkIJK",
        lambda G: fast.pepo([G[:2], G[2:]]),
        fast.peps,
        fast.pepo,
    ),
    _model(
        "Fig 13",
        "MERA: a tree with disentanglers between its branches",
        r"\operatorname{vec}(X) = \prod_{\ell} \Big[\big(\textstyle\bigotimes_k u_{\ell,k}\big)"
        r"\big(\textstyle\bigotimes_k w_{\ell,k}\big)\Big] \operatorname{vec}(T)",
        "st sab tcd bcjk dali -> ijkl",
        lambda G: fast.mera(G[0], [(G[1:3], G[3:])]),
        fast.mera,
        fast.honeycomb,
    ),
    _merge_entry(
        "6",
        "Merging two cores",
        r"g^{(1,2)}_{i_1, i_2, i_3, i_4} = \sum_{r=1}^{R} g^{(1)}_{i_1, i_2, r}\, g^{(2)}_{r, i_3, i_4}",
        "abr rcd",
    ),
    _split_entry(
        "7",
        "Splitting them again, with the modes paired anew",
        r"G^{(1,2)}_{\overline{i_1 i_4},\, \overline{i_2 i_3}} \cong (U \Lambda^{1/2}) (\Lambda^{1/2} V^T)",
        [0, 3],
        Erratum("the second factor is V Λ^½, which has R' columns and not R' rows", "it is Λ^½ Vᵀ", _second_factor),
    ),
    _merge_entry(
        "8",
        "Merging two cores of a ring, its closing bond left open",
        r"g^{(1,2)}_{i_1, r_4, r_2, i_2} = \sum_{r_1=1}^{R_1} g^{(1)}_{i_1, r_4, r_1}\, g^{(2)}_{r_1, r_2, i_2}",
        "abr rcd",
    ),
    _split_entry(
        "9",
        "Splitting off a train's core, which passes the closing bond on",
        r"G^{(1,2)}_{i_1,\, \overline{r_4 r_2 i_2}} \cong (U \Lambda^{1/2}) (\Lambda^{1/2} V^T) "
        r"\in \mathbb{R}^{I_1 \times R_4 R_2 I_2}",
        [0],
        Erratum("U Λ^½ is called orthogonal", "only U is", _orthogonal_factor),
    ),
    Equation(
        label="Fig 14",
        section="III",
        meaning="A ring as a train, by (8) and (9) at each core",
        formula=r"\operatorname{tr}\big(G^{(1)}(i_1) \cdots G^{(N)}(i_N)\big) = G'^{(1)}(i_1) \cdots G'^{(N)}(i_N), "
        r"\quad R'_n \le R_N R_n",
        inputs=lambda draw: {"G": _ring_cores(draw)},
        reference=lambda G: ring_to_train(G),
        fast=lambda G: fast.ring(G).to_tt(),
        uses=(ring_to_train, Network.to_tt, conversion.exact_train),
    ),
    Equation(
        label="Fig 15",
        section="III",
        meaning="A Tucker model whose core and factors are rings or trains",
        formula=r"X = G \times_1 A^{(1)} \cdots \times_N A^{(N)}, \quad a^{(n)}_{\overline{i_1 \dots i_K},\, r} = "
        r"\operatorname{tr}\big(A^{(n,1)}(i_1) \cdots A^{(n,K)}(i_K)\, A^{(n,K+1)}(r)\big)",
        inputs=lambda draw: {"G": _tensors(draw, "arb bsa cid dje erc fkg gsf", 3)},
        reference=lambda G: ref.multilinear_product(ring(G[:2]), [np.concatenate(ring(G[2:5])), ring(G[5:])]).ravel(),
        fast=lambda G: fast.distributed_tucker(G[:2], [G[2:5], G[5:]]).to_dense().ravel(),
        uses=(ring, ref.multilinear_product, fast.distributed_tucker),
    ),
    _model(
        "Fig 16",
        "A core replaced by a network of smaller ones",
        r"g_{r, i, r'} = \sum_{a, b, c} h^{(1)}_{r, c, a}\, h^{(2)}_{a, i, b}\, h^{(3)}_{b, r', c}",
        "ir rca ajb bsc sk -> ijk",
        lambda G: _replaced(G).replace(1, fast.ring([G[1].swapaxes(0, 1), G[2], G[3]])),
        Network.replace,
        most=3,
    ),
]
