"""What a file format needs besides the values."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Origin:
    """How an array was stored, so that it can be stored that way again."""

    sample_type: str
    """A NumPy type name, or "int24"."""
    sample_rate: int = 0
    """Samples per second of a sound; 0 for anything else."""
    frames: int = 0
    """Frames of an image, which lie along the first axis if there are several; 0 for anything else."""


def to_samples(array: np.ndarray, sample_type: str) -> np.ndarray:
    """Cast to `sample_type`, rounding and clipping where that is an integer type. "int24" is held in int32."""
    if array.dtype.kind == "c":
        raise ValueError("the values are complex; write them to .npy, .npz or .mat")
    if sample_type == "bool":
        return array > 0.5
    dtype = np.dtype("int32" if sample_type == "int24" else sample_type)
    if dtype.kind == "f":
        return array.astype(dtype)
    low, high = (-(2**23), 2**23 - 1) if sample_type == "int24" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    # As a float, the largest 64-bit integer rounds up and out of range.
    top = float(high) if float(high) == high else np.nextafter(float(high), 0)
    return np.clip(np.rint(array, dtype=np.float64), low, top).astype(dtype)
