"""General networks against NumPy's einsum, TensorLy and closed forms."""

import pickle

import numpy as np
import pytest
import tensorly
from hypothesis import given
from hypothesis import strategies as st

import ttref
from ttref import networks as nw
from ttref.reference import networks as ref

RNG = np.random.default_rng(0)


def normal(*shape):
    return RNG.standard_normal(shape)


def distance(got, expected):
    return np.linalg.norm(got - expected) / np.linalg.norm(expected)


@st.composite
def any_networks(draw):
    """Shared, repeated, dangling and size-1 indices, scalars, and parts that do not touch."""
    sizes = dict(zip("abcdefg", draw(st.lists(st.integers(1, 3), min_size=7, max_size=7))))
    indices = draw(st.lists(st.text("abcdefg", max_size=4), min_size=1, max_size=6).filter(any))
    output = draw(st.lists(st.sampled_from(sorted(set("".join(indices)))), unique=True, min_size=1))
    rng, unit = np.random.default_rng(draw(st.integers(0, 99))), draw(st.sampled_from([0.0, 1j]))
    shapes = [[sizes[name] for name in names] for names in indices]
    return nw.Network([rng.normal(size=s) + unit * rng.normal(size=s) for s in shapes], indices, output)


def literal(x):
    return ref.einsum(x.tensors, x.indices, x.output)


@given(any_networks())
def test_every_quantity_matches_the_literal_sum(x):
    dense, index = literal(x), np.array(list(np.ndindex(x.shape)))
    scale = np.linalg.norm(ref.einsum([abs(t) for t in x.tensors], x.indices, x.output))
    for got in (x.to_dense(), x.entries(index).reshape(x.shape), x.to_tt().to_dense()):
        assert np.linalg.norm(got - dense) <= 1e-13 * scale
    assert abs(x.norm() - np.linalg.norm(dense)) <= 1e-13 * scale
    other = ttref.gallery.random(x.shape, 2)
    assert abs(nw.vdot(x, other) - np.vdot(dense, other.to_dense())) <= 1e-13 * scale * other.norm()


@given(any_networks(), st.data())
def test_merging_splitting_and_replacing_keep_the_tensor(x, data):
    k = data.draw(st.integers(0, len(x.tensors) - 1))
    changed = [x.merge(k, k - 1)] if len(x.tensors) > 1 else []
    if len(set(x.indices[k])) == len(x.indices[k]) > 0:
        changed += [x.split(k, x.indices[k][::-2]), x.replace(k, ttref.TT.from_dense(x.tensors[k]))]
    scale = np.linalg.norm(ref.einsum([abs(t) + 1 for t in x.tensors], x.indices, x.output))
    assert all(np.linalg.norm(y.to_dense() - literal(x)) <= 1e-13 * scale for y in changed)


def test_the_references_agree_with_tensorly():
    cores, factors, core = (
        [normal(2, 3, 4), normal(4, 5, 3), normal(3, 2, 2)],
        [normal(n, 3) for n in (4, 5, 6)],
        normal(3),
    )
    assert distance(ref.ring(cores), tensorly.tr_to_tensor(cores)) < 1e-14
    assert distance(ref.cp(core, factors), tensorly.cp_to_tensor((core, factors))) < 1e-14
    assert distance(nw.CP(core, factors).to_dense(), ref.cp(core, factors)) < 1e-14
    core = normal(3, 3, 3)
    assert distance(ref.tree((core, *factors)).ravel(), tensorly.tucker_to_tensor((core, factors)).ravel()) < 1e-14
    assert distance(nw.Tucker(core, factors).to_dense(), tensorly.tucker_to_tensor((core, factors))) < 1e-14


def open_grid(height, width, rank, make=normal):
    def shape(r, c):
        return (
            [rank if inner else 1 for inner in (r, c)]
            + [2]
            + [rank if i else 1 for i in (c < width - 1, r < height - 1)]
        )

    return [[make(*shape(r, c)) for c in range(width)] for r in range(height)]


def test_a_peps_counts_the_domino_tilings_of_a_chessboard():
    def one_domino(*shape):
        return np.fromfunction(lambda up, left, i, right, down: (up + left + right + down == 1) & (i == 0), shape)

    assert nw.peps(open_grid(8, 8, 2, one_domino)).entries([[0] * 64]) == pytest.approx([12988816], rel=1e-14)


def test_a_honeycomb_joins_its_rows_like_bricks():
    G = [normal(2, 3, 2, 2), normal(2, 2, 2), normal(2, 4, 2, 2), normal(2, 5, 2, 2)]
    assert distance(nw.honeycomb([G[:2], G[2:]]).to_dense(), np.einsum("aibu,bav,cjdu,dkcv->ijk", *G)) < 1e-14


def test_a_mera_of_isometries_keeps_the_norm_of_its_top():
    def isometry(inputs):
        return np.linalg.qr(normal(4, 2**inputs))[0].T.reshape([2] * (inputs + 2))

    top = normal(2, 2)
    x = nw.mera(top, [([isometry(1) for _ in range(n)], [isometry(2) for _ in range(n)]) for n in (2, 4, 8, 16)])
    assert x.shape == (2,) * 32
    assert x.norm() == pytest.approx(np.linalg.norm(top), rel=1e-13)


def graded(*shape):
    return normal(*shape) * 0.2 ** np.arange(shape[-1])


def binary_tree(depth):
    return (graded(3, 3, 3), binary_tree(depth - 1), binary_tree(depth - 1)) if depth else graded(3, 3)


MODELS = {
    "ring": nw.ring([graded(4, 3, 4) for _ in range(7)]),
    "tree": nw.tree((normal(3, 3), binary_tree(2), binary_tree(2))),
    "cp": nw.CP(graded(6), [normal(4, 6) for _ in range(6)]),
    "tucker": nw.Tucker(normal(3, 4, 3, 4), [graded(7, n) for n in (3, 4, 3, 4)]),
    "peps": nw.peps(open_grid(3, 4, 3, graded)),
}


@pytest.mark.parametrize("rtol", [0.3, 1e-3, 1e-9])
@pytest.mark.parametrize("name", MODELS)
def test_conversion_keeps_its_promise_at_tight_ranks(name, rtol):
    dense, train = MODELS[name].to_dense(), MODELS[name].to_tt(rtol=rtol)
    assert distance(train.to_dense(), dense) <= rtol
    assert train.error == pytest.approx(distance(train.to_dense(), dense), rel=0.05, abs=1e-13)
    # TT-SVD's ranks depend on the end that it starts from; ttref starts from the last mode.
    assert train.storage <= 1.5 * sum(core.size for core in ttref.reference.from_dense(dense.T, rtol=rtol))


def test_a_deep_tree_is_cut_where_few_bonds_cross():
    x = nw.tree((normal(3, 3), binary_tree(5), binary_tree(5)))
    train, index = x.to_tt(max_cost=1e8), RNG.integers(3, size=(20, 64))
    assert max(train.ranks) <= 27
    assert abs(train.entries(index) - x.entries(index)).max() < 1e-12 * x.norm() / 3**16


def test_a_norm_survives_cancellation():
    factors = [np.hstack([column, column, normal(5, 1)]) for column in normal(4, 5, 1)]
    expected = 1e-9 * np.prod([np.linalg.norm(factor[:, 2]) for factor in factors])
    assert nw.CP([1, -1, 1e-9], factors).norm() == pytest.approx(expected, rel=1e-5)


def test_scales_beyond_float64_cancel_on_the_way():
    x = nw.ring([np.full((2, 2, 2), 0.5 * scale) for scale in [1e200] * 150 + [1e-200] * 150])
    assert x.entries([[0] * 300]) == pytest.approx([1])
    assert x.norm() == pytest.approx(2.0**150)
    assert x.to_tt().norm() == pytest.approx(2.0**150)
    with pytest.raises(OverflowError):
        nw.ring([np.full((1, 2, 1), 1e200)] * 2).to_dense()


@pytest.mark.parametrize("call", [nw.Network.norm, nw.Network.to_tt, lambda x: x.entries([[0] * 400])])
def test_a_costly_contraction_is_refused_with_its_estimate(call):
    with pytest.raises(ValueError, match=r"about 10\^\d+.* multiplications; the limit is max_cost=1e\+12"):
        call(nw.peps(open_grid(20, 20, 4)))


def test_a_network_is_an_immutable_value():
    given = normal(2, 3)
    x = nw.Network([given], ["ij"], "ij")
    given[:] = 0
    x.to_dense()[:] = 0
    assert x.to_dense().all()
    assert np.array_equal(pickle.loads(pickle.dumps(x)).to_dense(), x.to_dense())
    with pytest.raises(ValueError, match="read-only"):
        x.tensors[0][0] = 1


RING = MODELS["ring"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nw.ring([normal(2, 3, 4), normal(4, 3, 3)]), r"'r0' has size 3 in tensors\[1\], but 2"),
        (lambda: nw.ring([normal(2, 3)]), r"tensors\[0\] has shape \(2, 3\)"),
        (lambda: nw.ring([np.full((1, 2, 1), np.nan)]), "NaN"),
        (lambda: nw.ring([]), "0 tensors"),
        (lambda: nw.Network([normal(2)], ["i"], "j"), "output"),
        (lambda: nw.peps([[normal(1, 1, 2, 1, 1)], []]), "equal length"),
        (lambda: nw.mera(normal(2, 2), [([], [])]), "needs 2 isometries"),
        (lambda: RING.entries([[3] * 7]), "out of range"),
        (lambda: RING.merge(0, -7), "both tensor 0"),
        (lambda: RING.split(0, ["r3"]), "left must name"),
        (lambda: RING.replace(0, RING), "part has shape"),
        (lambda: nw.vdot(RING, MODELS["cp"]), "shapes do not match"),
        (lambda: nw.ring([normal(1, 2, 1)] * 40).to_dense(), "limit for dense arrays"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, IndexError), match=message):
        call()


def test_a_truncated_split_loses_the_dropped_singular_values():
    G = normal(3, 4, 5, 2)
    values = np.linalg.svd(G.transpose(0, 3, 1, 2).reshape(6, 20), compute_uv=False)
    for rank in range(1, 6):
        cut = nw.Network([G], ["abcd"], "abcd").split(0, "ad", max_rank=rank)
        assert np.linalg.norm(cut.to_dense() - G) == pytest.approx(np.linalg.norm(values[rank:]))
