"""The functions that an adapter may have."""

from typing import NamedTuple


class Signature(NamedTuple):
    """The names of the arguments, the equations concerned, and the name and form of each result."""

    arguments: tuple[str, ...]
    equation: str
    results: dict[str, str]


_TRAIN, _ARRAY, _NUMBER = {"result": "train"}, {"result": "array"}, {"result": "number"}
SIGNATURES = {
    "from_dense": Signature(("array", "rtol"), "(10)-(12)", _TRAIN),
    "to_dense": Signature(("x",), "(12)", _ARRAY),
    "entries": Signature(("x", "index"), "(11)", _ARRAY),
    "norm": Signature(("x",), "(4), (39)", _NUMBER),
    "vdot": Signature(("x", "y"), "(4)", _NUMBER),
    "add": Signature(("x", "y"), "(11)", _TRAIN),
    "hadamard": Signature(("x", "y"), "(11)", _TRAIN),
    "matvec": Signature(("A", "x"), "(21)-(25)", _TRAIN),
    "matmat": Signature(("A", "B"), "(26)", {"result": "matrix"}),
    "orthogonalize": Signature(("x", "center"), "(37), (38)", _TRAIN),
    "round": Signature(("x", "rtol"), "(37)-(40)", _TRAIN),
    "cross": Signature(("f", "shape", "rtol"), "section VIII-F", _TRAIN),
    "solve": Signature(("A", "b", "rtol"), "(83)", _TRAIN),
    "lstsq": Signature(("A", "b", "rtol"), "(84)-(90)", _TRAIN),
    "eigsh": Signature(("A", "k", "rtol"), "(41)-(54)", {"values": "array", "vectors": "trains"}),
    "svds": Signature(("A", "k", "rtol"), "(55)-(58)", {"values": "array", "left": "trains", "right": "trains"}),
}
