"""WAV files as (samples,) or (samples, channels) arrays of the stored values."""

import os
import warnings
import wave
from typing import BinaryIO, Literal

import numpy as np

from ttref.io.origin import Origin, to_samples

_UNKNOWN_SIZE = 0xFFFFFFFF  # left by programs that write to a pipe


def read_sound(file: BinaryIO) -> tuple[np.ndarray, Origin]:
    """The samples of a PCM or floating-point WAV file."""
    from scipy.io import wavfile

    with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):  # about tags and cue points
        rate, samples = wavfile.read(file)
    if _check_chunks(file) == 3:
        return samples >> 8, Origin("int24", sample_rate=rate)  # SciPy scales 24 bits up to 32
    return samples, Origin(samples.dtype.name, sample_rate=rate)


def _check_chunks(file: BinaryIO) -> int:
    """Return the bytes per sample, and refuse missing samples. SciPy reports neither."""
    end = file.seek(0, os.SEEK_END)
    file.seek(0)
    order: Literal["big", "little"] = "big" if file.read(12).startswith(b"RIFX") else "little"
    width = 0
    while name := file.read(4):
        size = int.from_bytes(file.read(4), order)
        start = file.tell()
        if name == b"fmt ":
            header = file.read(14)
            width = int.from_bytes(header[12:14], order) // int.from_bytes(header[2:4], order)
        if name == b"data":
            if size != _UNKNOWN_SIZE and start + size > end:
                raise ValueError(f"it is cut off after {end - start} of {size} bytes of samples")
            break
        file.seek(start + size + size % 2)
    return width


def write_sound(file: BinaryIO, array: np.ndarray, origin: Origin) -> None:
    """Write samples with the rate and sample type of `origin`."""
    from scipy.io import wavfile

    if not origin.sample_rate:
        raise ValueError("the data did not come from a sound, so it has no sample rate; write it to .npy")
    if array.ndim not in (1, 2):
        raise ValueError(f"a sound has shape (samples,) or (samples, channels), not {array.shape}")
    samples = to_samples(array, origin.sample_type)
    if origin.sample_type != "int24":
        wavfile.write(file, origin.sample_rate, samples)
        return
    with wave.open(file, "wb") as sound:  # SciPy writes no 24-bit files
        sound.setparams((samples[0].size, 3, origin.sample_rate, len(samples), "NONE", ""))
        sound.writeframes(samples.astype("<i4").reshape(-1, 1).view(np.uint8)[:, :3].tobytes())
