"""Dense arrays in .npy, .npz, .mat, .wav and image files. Values are never scaled."""

import math
import shutil
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any, BinaryIO

import numpy as np

from ttref.io.files import FileError, PathLike, reading, writing
from ttref.io.images import image_format, read_image, write_image
from ttref.io.origin import Origin
from ttref.io.sounds import read_sound, write_sound
from ttref.io.trains import VERSION_KEY, open_archive

_ARRAY_SUFFIXES = (".npy", ".npz", ".mat", ".wav")


def read_array(path: PathLike, key: str | None = None) -> np.ndarray:
    """The numbers in a file, in their stored type. `key` picks one of several arrays, or a frame of an image.

    A file that is damaged, or whose array is empty, not numeric or not finite, is a `ValueError` naming it.
    """
    return read_with_origin(path, key)[0]


def read_with_origin(path: PathLike, key: str | None = None, most: float = math.inf) -> tuple[np.ndarray, Origin]:
    """`read_array`, and what `write_array` needs to store such an array in the same way.

    A .npy file of more than `most` entries is mapped, not read, so its values are not checked.
    """
    suffix = Path(path).suffix.lower()
    origin = None
    with reading(path, f"a {suffix} file") as file:
        _check_suffix(path)
        if key is not None and suffix in (".npy", ".wav"):
            raise FileError(path, "holds one array with no name, so --key does not apply")
        if suffix == ".npy":
            if math.prod(_header(file)[0]) > most:
                array = np.load(path, mmap_mode="r")
                return array, Origin(array.dtype.name)
            file.seek(0)
            array = np.lib.format.read_array(file, allow_pickle=False)
        elif suffix == ".npz":
            array = _read_npz(path, file, key)
        elif suffix == ".mat":
            array = _read_mat(path, file, key)
        elif suffix == ".wav":
            array, origin = read_sound(file)
        else:
            array, origin = read_image(file, key)
    _check_values(path, array)
    return array.astype(array.dtype.newbyteorder("="), copy=False), origin or Origin(array.dtype.name)


def write_array(path: PathLike, array: np.ndarray, origin: Origin | None = None) -> None:
    """Write `array` atomically in the format that the suffix names.

    Sounds and images take the sample type of `origin` (by default the array's own), by rounding and clipping.
    The other formats keep the values as they are; in .npz and .mat they are called "array".
    """
    suffix = _check_suffix(path)
    array = np.asarray(array)
    origin = origin or Origin(array.dtype.name)
    with writing(path) as file:
        try:
            if suffix == ".npy":
                np.save(file, array, allow_pickle=False)
            elif suffix == ".npz":
                np.savez(file, array=array, allow_pickle=False)
            elif suffix == ".mat":
                _write_mat(file, array)
            elif suffix == ".wav":
                write_sound(file, array, origin)
            else:
                write_image(file, array, origin, str(image_format(suffix)))
        except ValueError as error:
            raise FileError(path, str(error)) from error


def write_slabs(path: PathLike, shape: tuple[int, ...], dtype: np.dtype, slabs: Iterable[np.ndarray]) -> None:
    """Write a .npy file atomically from consecutive pieces of its array, so that it may be larger than memory."""
    with writing(path) as file:
        size, free = math.prod(shape) * dtype.itemsize, shutil.disk_usage(file.name).free
        if size > free:
            raise FileError(path, f"would take about 2^{size.bit_length() - 1} bytes, and the disk has {free:,} free")
        np.lib.format.write_array_header_1_0(file, {"descr": dtype.str, "fortran_order": False, "shape": shape})
        for slab in slabs:
            file.write(slab.data)


def _check_suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in _ARRAY_SUFFIXES and image_format(suffix) is None:
        raise FileError(
            path, f"unknown suffix {suffix!r}; use {', '.join(_ARRAY_SUFFIXES)} or an image's, such as .png"
        )
    return suffix


def _check_values(path: PathLike, array: np.ndarray) -> None:
    if array.dtype.kind not in "biufc":
        raise FileError(path, f"holds values of type {array.dtype}, not numbers")
    if array.size == 0:
        raise FileError(path, f"the array is empty, with shape {array.shape}")
    if array.dtype.kind in "fc" and not (finite := np.isfinite(array)).all():
        first = tuple(map(int, np.unravel_index(finite.argmin(), array.shape)))
        raise FileError(path, f"holds NaN or infinity in {array.size - finite.sum()} entries, first at {first}")


def _choose(path: PathLike, contents: dict[str, str], key: str | None) -> str:
    """The name of the array to read, given a description of each."""
    listing = ", ".join(f"{name} ({description})" for name, description in contents.items())
    if not contents:
        raise FileError(path, "holds no arrays")
    if key is None and len(contents) > 1:
        raise FileError(path, f"holds several arrays; choose one with --key: {listing}")
    if key is not None and key not in contents:
        raise FileError(path, f"has no array {key!r}; it holds {listing}")
    return next(iter(contents)) if key is None else key


def _describe(shape: tuple[int, ...], kind: object) -> str:
    return f"{'x'.join(map(str, shape)) or 'scalar'} {kind}"


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    short = np.lib.format.read_magic(file) == (1, 0)
    shape, _, dtype = (np.lib.format.read_array_header_1_0 if short else np.lib.format.read_array_header_2_0)(file)
    return shape, dtype


def _describe_member(archive: zipfile.ZipFile, member: str) -> str:
    """Shape and type from the header alone, so that listing a large archive costs nothing."""
    with archive.open(member) as file:
        return _describe(*_header(file))


def _read_npz(path: PathLike, file: BinaryIO, key: str | None) -> np.ndarray:
    with open_archive(file) as archive:
        if key is None and VERSION_KEY in archive:
            raise FileError(path, "is a saved train; `ttref expand` turns it into an array")
        if key is None and {"format", "shape", "data"} <= set(archive) and {"indptr", "row", "offsets"} & set(archive):
            from scipy.sparse import load_npz

            return _densify(load_npz(path))
        members = [name for name in archive.zip.namelist() if name.endswith(".npy")]
        contents = {name.removesuffix(".npy"): _describe_member(archive.zip, name) for name in members}
        return archive[_choose(path, contents, key)]


def _read_mat(path: PathLike, file: BinaryIO, key: str | None) -> np.ndarray:
    from scipy.io import loadmat, matlab, whosmat
    from scipy.sparse import issparse

    if matlab.matfile_version(file)[0] == 2:
        raise FileError(path, "is a MATLAB v7.3 (HDF5) file; save it again with save(..., '-v7')")
    variables = {name: (shape, kind) for name, shape, kind in whosmat(file) if not name.startswith("__")}
    name = _choose(path, {name: _describe(*variable) for name, variable in variables.items()}, key)
    value = loadmat(file, variable_names=[name], spmatrix=False)[name]
    if issparse(value):
        return _densify(value)
    if value.dtype.kind not in "biufc":
        raise FileError(path, f"{name} is a MATLAB {variables[name][1]}; save the numbers as a variable of their own")
    # MATLAB stores a double that holds whole numbers in the smallest integer type that fits.
    return value.astype(np.result_type(value, np.float64), copy=False) if variables[name][1] == "double" else value


def _write_mat(file: BinaryIO, array: np.ndarray) -> None:
    from scipy.io import savemat

    if array.nbytes >= 2**31:
        raise ValueError("a .mat variable holds less than 2 GiB; write to .npy")
    savemat(file, {"array": array})


def _densify(sparse: Any) -> np.ndarray:
    from ttref.fast.checks import check_dense_size

    check_dense_size(math.prod(map(int, sparse.shape)), "the sparse matrix")
    return sparse.toarray()
