"""Trains in a versioned .npz file, with no pickles. docs/formats.md defines the format."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO
from zipfile import BadZipFile, is_zipfile

import numpy as np

from ttref.io.files import FileError, PathLike, reading, writing
from ttref.io.origin import Origin

if TYPE_CHECKING:
    from ttref.fast.block import BlockTT
    from ttref.fast.quantization import Quantized
    from ttref.fast.trains import Train

VERSION = 1
VERSION_KEY = "ttref_version"
_WHAT = "a saved train"


def save(path: PathLike, x: "Train | BlockTT | Quantized", *, origin: Origin | None = None) -> None:
    """Write a train or `Quantized` to exactly `path`. If that fails, an older file there stays whole.

    `origin` records how the dense data was stored, for `ttref expand`. The cost is that of copying the cores.

    >>> ttref.save("ones.npz", ttref.gallery.ones([2, 3]))
    >>> ttref.load("ones.npz").shape
    (2, 3)
    """
    from ttref.fast.quantization import Quantized

    kind = next((name for name, cls in _kinds().items() if isinstance(x, cls)), None)
    if kind is None:
        raise TypeError(f"x must be one of {', '.join(_kinds())}, not {type(x).__name__}")
    cores = x.train.cores if isinstance(x, Quantized) else x.cores
    members: dict[str, Any] = {
        VERSION_KEY: VERSION,
        "kind": kind,
        "error": getattr(x, "error", 0.0),
        "order": len(cores),
    }
    members |= {f"core_{n}": core for n, core in enumerate(cores)}
    if isinstance(x, Quantized):
        members |= {"shape": np.array(x.shape, dtype=np.int64), "axes": x.axes, "train_error": x.train.error}
    if origin is not None:
        members |= asdict(origin)
    with writing(path) as file:
        np.savez(file, allow_pickle=False, **members)


def load(
    path: PathLike, *, key: str | None = None, row_shape: Sequence[int] | None = None, reverse: bool = False
) -> Any:
    """What `save` wrote; or a train from an .sdv file, a TT-Toolbox struct in .mat, or an .npz list of cores.

    The options are for those foreign files. `key` chooses among the structs of a .mat file. `row_shape` makes a matrix
    of a tensor with merged modes. `reverse` turns the modes round, which keeps the flat order of a little-endian code.
    A file that cannot be read is a `ValueError` naming the cause.

    >>> ttref.save("ones.npz", ttref.gallery.ones([2, 3]))
    >>> ttref.load("ones.npz").shape
    (2, 3)
    """
    if is_saved_train(path):
        if key is not None or row_shape is not None or reverse:
            raise FileError(path, "was saved by ttref, so key, row_shape and reverse do not apply")
        return load_with_origin(path)[0]
    from ttref.fast.checks import as_shape
    from ttref.fast.packed import mirror
    from ttref.io import foreign

    rows, suffix = None if row_shape is None else as_shape(row_shape, "row_shape"), Path(path).suffix.lower()
    with reading(path, "a train") as file:
        if suffix in (".sdv", ".mat"):
            cores = foreign.read_sdv(file) if suffix == ".sdv" else foreign.read_toolbox(file, key)
        else:
            with open_archive(file) as archive:
                cores = foreign.read_core_list(archive)
        cores = cores if rows is None else foreign.split_modes(cores, rows)
        return _kinds()["TTMatrix" if cores[0].ndim == 4 else "TT"](mirror(cores) if reverse else cores)


def load_with_origin(path: PathLike) -> tuple[Any, Origin | None]:
    """What `save` wrote, and the `origin` that it was given."""
    with reading(path, _WHAT) as file, open_archive(file) as archive:
        if VERSION_KEY not in archive:
            raise FileError(path, f"was not saved by ttref: it has no {VERSION_KEY}, only {', '.join(archive)}")
        version = archive[VERSION_KEY].item()
        if version != VERSION:
            raise FileError(path, f"has format version {version}, and this ttref reads {VERSION}; use a newer ttref")
        kinds = _kinds()
        kind = archive["kind"].item()
        if kind not in kinds:
            raise FileError(path, f"holds a {kind}, which this ttref does not know; use a newer ttref")
        cores = [archive[f"core_{n}"] for n in range(archive["order"].item())]
        error = float(archive["error"].item())
        if kind == "Quantized":
            train = kinds["TT"](cores, error=float(archive["train_error"].item()))
            x = kinds[kind](train, tuple(archive["shape"].tolist()), tuple(archive["axes"].tolist()), error)
        else:
            x = kinds[kind](cores) if kind == "BlockTT" else kinds[kind](cores, error=error)
        if "sample_type" not in archive:
            return x, None
        return x, Origin(**{field.name: archive[field.name].item() for field in fields(Origin)})


def is_saved_train(path: PathLike) -> bool:
    """Whether `path` is an archive that `save` wrote, in any version."""
    if not is_zipfile(path):
        return False
    with reading(path, "an .npz file") as file, open_archive(file) as archive:
        return VERSION_KEY in archive


def open_archive(file: BinaryIO) -> Any:
    """Open an .npz. `np.load` would take any other file for a pickle, and advise loading it unsafely."""
    try:
        return np.lib.npyio.NpzFile(file, allow_pickle=False)
    except BadZipFile:
        raise ValueError("it is cut off, or no .npz archive at all") from None


def _kinds() -> dict[str, Any]:
    from ttref.fast.block import BlockTT
    from ttref.fast.quantization import Quantized
    from ttref.fast.trains import TT, TTMatrix

    return {cls.__name__: cls for cls in (TT, TTMatrix, BlockTT, Quantized)}
