"""Trains that other codes saved. Mode n stays mode n; docs/formats.md says what that means for flat indices."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np
import scipy.io

_SDV_TYPES = {0: "f8", 1: "c16", 2: "f4", 3: "c8"}


def _unpacked(data: np.ndarray, modes: Sequence[int], ranks: Sequence[int]) -> list[np.ndarray]:
    """Cores that lie one after another, each in Fortran order."""
    shapes = list(zip(ranks, modes, ranks[1:]))
    ends = np.cumsum([math.prod(shape) for shape in shapes])
    return [part.reshape(shape, order="F") for part, shape in zip(np.split(data, ends[:-1]), shapes)]


def _entry_count(modes: Sequence[int], ranks: Sequence[int]) -> int:
    if len(ranks) != len(modes) + 1 or not modes or min(*modes, *ranks) < 1:
        raise ValueError("its mode sizes and ranks are not d and d + 1 positive numbers")
    return sum(map(math.prod, zip(ranks, modes, ranks[1:])))


def split_modes(cores: Sequence[np.ndarray], row_shape: Sequence[int]) -> list[np.ndarray]:
    """Cores whose merged index is i + I j, as those of a matrix."""
    if len(row_shape) != len(cores) or any(core.ndim != 3 or core.shape[1] % i for core, i in zip(cores, row_shape)):
        raise ValueError(f"row_shape must divide the {len(cores)} merged modes of a tensor, one by one")
    return [core.reshape(len(core), -1, i, core.shape[2]).swapaxes(1, 2) for core, i in zip(cores, row_shape)]


def read_sdv(file: BinaryIO) -> list[np.ndarray]:
    """The format of tt-fort and ttpy. Every size is held against the file's length before anything is allocated."""
    length, head = os.fstat(file.fileno()).st_size, file.read(136)
    if len(head) < 136 or head[:8] != b"TT      ":
        raise ValueError("it is cut off, or does not start with the mark 'TT'")
    endian = ">" if head[8:12] == b"\0\0\0\1" else "<"
    numbers = np.frombuffer(head, endian + "i4").tolist()
    version, code, order = numbers[2], numbers[5], numbers[33] - numbers[32] + 1
    if version != 1 or code not in _SDV_TYPES:
        raise ValueError(f"it has version {version} and type code {code}; only version 1 and codes 0 to 3 are known")
    if not 0 < order <= (length - 140) // 12:
        raise ValueError(f"it claims {order} cores, which its {length} bytes cannot hold")
    sizes = np.frombuffer(file.read(8 * order + 4), endian + "i4").tolist()
    modes, ranks, left = sizes[:order], sizes[order:], length - 140 - 8 * order
    count = _entry_count(modes, ranks)
    # The Fortran writer leaves the code 0 for complex data too.
    dtype = np.dtype(endian + ("c16" if code == 0 and left == 16 * count else _SDV_TYPES[code]))
    if left != count * dtype.itemsize:
        raise ValueError(f"its cores need {count * dtype.itemsize} bytes, but it has {left}")
    return _unpacked(np.frombuffer(file.read(left), dtype), modes, ranks)


def _whole(field: Any) -> list[int]:
    values = np.ravel(field)
    if not np.array_equal(values, np.round(values)):
        raise ValueError("its sizes are not whole numbers")
    return [int(value) for value in values]


def _has(value: Any, *fields: str) -> bool:
    return isinstance(value, np.ndarray) and value.size == 1 and set(fields) <= set(value.dtype.names or ())


def _toolbox_cores(struct: Any) -> list[np.ndarray]:
    fields = struct.ravel()[0]
    if _has(struct, "tt", "n", "m"):
        return split_modes(_toolbox_cores(fields["tt"]), _whole(fields["n"]))
    modes, ranks, data = _whole(fields["n"]), _whole(fields["r"]), fields["core"].ravel()
    if data.size != (count := _entry_count(modes, ranks)):
        raise ValueError(f"its cores need {count} numbers, but it has {data.size}")
    return _unpacked(data, modes, ranks)


def read_toolbox(file: BinaryIO, key: str | None) -> list[np.ndarray]:
    """A TT-Toolbox `tt_tensor` or `tt_matrix`, saved as a struct or as its fields."""
    variables = scipy.io.loadmat(file)
    trains = {name: v for name, v in variables.items() if _has(v, "n", "r", "core") or _has(v, "tt", "n", "m")}
    for fields in (("n", "r", "core"), ("tt", "n", "m")):
        if set(fields) <= set(variables):  # written by `save -struct`
            return _toolbox_cores(np.array([tuple(map(variables.get, fields))], [(name, object) for name in fields]))
    if not trains:
        raise ValueError("it holds no TT-Toolbox struct; in MATLAB, save struct(x) in version 7 or earlier")
    if key not in trains and (key is not None or len(trains) > 1):
        raise ValueError(f"choose one of its trains with key: {', '.join(trains)}")
    return _toolbox_cores(trains[key or next(iter(trains))])


def read_core_list(archive: Mapping[str, np.ndarray]) -> list[np.ndarray]:
    """The arrays arr_0, arr_1, ... of `np.savez(file, *cores)`, or core0, core1, ... of ttpy 2."""
    numbered = {int(found[1]): name for name in archive if (found := re.fullmatch(r"(?:arr_|core_?)(\d+)", name))}
    if not numbered or sorted(numbered) != list(range(len(numbered))):
        raise ValueError(
            f"it was not saved by ttref and is no list of cores arr_0, arr_1, ...: it has {', '.join(archive)}"
        )
    return [archive[numbered[n]] for n in range(len(numbered))]
