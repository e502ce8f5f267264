"""The adapters and conversions against the real libraries. Those that are not installed are skipped."""

import numpy as np
import pytest
from oracles import dense

import ttref
from ttref.testing import assert_allclose
from ttref.verify import verify
from ttref.verify.inputs import build, build_matrix

# Faults that each is known to have. If one goes away in a new release, the test says which.
KNOWN = {
    "teneva": ["round/zero", "round/small-direction-1e-09", "norm/nan", "add/order-1"],
    "tensorly": ["from_dense/order-1"],
    "quimb": ["eigsh/complex-chain", "norm/near-cancellation-0"],
    "seemps": ["norm/near-cancellation-0"],
    "tenpy": ["from_dense/integers"],
    "pytenet": ["orthogonalize/integer-ones", "eigsh/complex-chain"],
    "torchtt": ["norm/order-1", "solve/all-complex"],
    "tntorch": ["round/scale-1e-15"],
}
pytestmark = pytest.mark.filterwarnings("ignore")


def own_dense_form(library, train):
    if library == "teneva":
        teneva = pytest.importorskip("teneva")
        return teneva.full_matrix(train) if train[0].shape[1] == 4 else teneva.full(train)
    return next(
        getattr(train, name)
        for name in ("to_vector", "to_matrix", "to_dense", "to_vec", "numpy")
        if hasattr(train, name)
    )()


@pytest.mark.parametrize("library", KNOWN)
def test_plain_cases_pass_and_known_faults_are_found(library):
    pytest.importorskip(library)
    verdicts = verify(library, ["*/even", "*/order-3", *KNOWN[library]])
    assert {verdict.case for verdict in verdicts if verdict.is_failure} == set(KNOWN[library])
    assert sum(verdict.status == "passed" for verdict in verdicts) >= 4


@pytest.mark.parametrize("rank", [1, 3])
@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("library", KNOWN)
def test_conversion_both_ways(library, dtype, rank):
    pytest.importorskip(library)
    x = 5 * ttref.TT(build("generic", [2] * 4, rank, dtype))
    A = ttref.TTMatrix(build_matrix("generic", [2] * 4, [2] * 4, rank, dtype))
    if dtype is complex and library in ("teneva", "tntorch"):
        with pytest.raises(ValueError, match="complex"):
            ttref.to_library(x, library)
        return
    for train in (x, A):
        theirs = ttref.to_library(train, library)
        options = {"library": library, "operator": train is A} if library == "teneva" else {}
        assert_allclose(ttref.from_library(theirs, **options), train)
        if library != "tenpy" and (library != "torchtt" or train is x):
            np.testing.assert_allclose(
                np.ravel(own_dense_form(library, theirs)), dense(train.cores).ravel(), atol=1e-13
            )


def test_a_model_of_tenpy_has_its_own_ground_state_energy():
    tenpy = pytest.importorskip("tenpy")
    H = ttref.from_library(tenpy.SpinChain({"L": 8, "conserve": None}).H_MPO)
    assert ttref.eigsh(H).values == pytest.approx([-3.374932598688])
