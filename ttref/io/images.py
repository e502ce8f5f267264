"""Images as ([frames,] height, width[, channels]) arrays: grey or RGB, with alpha if they have it, upright."""

import os
import warnings
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from ttref.io.origin import Origin, to_samples

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile

_PLAIN_MODES = ("1", "L", "LA", "RGB", "RGBA", "I", "I;16", "I;16B", "I;16L", "F")
_FORMATS_BY_TYPE = {"uint16": ("PNG", "TIFF", "PPM", "JPEG2000"), "int32": ("TIFF",), "float32": ("TIFF",)}


def image_format(suffix: str) -> str | None:
    """Pillow's name for the format with this lower-case suffix."""
    from PIL import Image

    return Image.registered_extensions().get(suffix)


def read_image(file: BinaryIO, key: str | None) -> tuple[np.ndarray, Origin]:
    """All frames of an image, or the one whose number is `key`."""
    from PIL import Image, UnidentifiedImageError

    with warnings.catch_warnings(record=True, action="always") as complaints:
        try:
            image = Image.open(file)
        except UnidentifiedImageError:
            raise ValueError("it is cut off, or in no known image format") from None
        frames = _frames(image, key)
    # Elsewhere damaged tags are only metadata, but a TIFF finds its frames by them, and Pillow just stops early.
    if image.format == "TIFF" and any(str(c.message).startswith(("Corrupt", "Truncated")) for c in complaints):
        raise ValueError("it is cut off, or its list of frames is damaged")
    file.seek(-1, os.SEEK_END)
    if image.format == "GIF" and file.read(1) != b";":
        raise ValueError("it is cut off before its end mark")
    array = frames[0] if len(frames) == 1 else np.stack(frames)
    return array, Origin(array.dtype.name, frames=len(frames))


def _frames(image: ImageFile, key: str | None) -> list[np.ndarray]:
    # The further frames of a camera's JPEG are previews and gain maps.
    count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    numbers = [number for number in range(count) if key in (None, str(number))]
    if not numbers:
        raise ValueError(f"--key must be a frame number from 0 to {count - 1}, not {key!r}")
    frames = []
    for number in numbers:
        image.seek(number)
        frames.append(_pixels(image))
    if len({(frame.shape, frame.dtype) for frame in frames}) > 1:
        raise ValueError(f"its {count} frames differ in size or type; choose one with --key 0 to {count - 1}")
    return frames


def _pixels(frame: ImageFile) -> np.ndarray:
    from PIL import ImageOps

    if frame.mode in ("RGB", "RGBA", "CMYK") and any(_is_16_bit(tile.codec_name, tile.args) for tile in frame.tile):
        raise ValueError("Pillow would drop half of each 16-bit colour value; save the pixels as .npy")
    image = ImageOps.exif_transpose(frame)
    if image.mode not in _PLAIN_MODES:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    pixels = np.asarray(image)
    return pixels.astype(np.uint16) if (frame.format, image.mode) == ("PPM", "I") else pixels  # Pillow widens these


def _is_16_bit(decoder: str, arguments: Any) -> bool:
    if decoder.startswith("ppm"):
        return arguments[-1] > 255
    return any(mark in str(arguments) for mark in (";16B", ";16L", ";16N"))


def write_image(file: BinaryIO, array: np.ndarray, origin: Origin, format_name: str) -> None:
    """Write pixels in the sample type of `origin`, refusing a format that would silently lose some of them."""
    from PIL import Image

    several = origin.frames > 1
    sample_type = origin.sample_type
    if sample_type not in ("bool", "uint8", "uint16"):
        sample_type = "int32" if "int" in sample_type else "float32"
    if format_name not in (Image.SAVE_ALL if several else Image.SAVE):
        raise ValueError(f"{format_name} cannot be written with {max(origin.frames, 1)} frame(s); use .tif")
    if format_name not in _FORMATS_BY_TYPE.get(sample_type, (format_name,)):
        raise ValueError(f"{format_name} cannot hold {origin.sample_type} values unscaled; use .tif or .npy")
    samples = to_samples(array, sample_type)
    first, *rest = (_picture(frame) for frame in (samples if several else [samples]))
    # Pillow's defaults for the lossy formats would add more error than a typical compression makes.
    first.save(file, format_name, save_all=several, append_images=rest, lossless=True, **_quality(format_name))


def _quality(format_name: str) -> dict[str, int]:
    return {"quality": 95, "subsampling": 0} if format_name == "JPEG" else {}


def _picture(samples: np.ndarray) -> Image:
    from PIL import Image

    if samples.ndim != 2 and not (samples.shape[2:] in ((2,), (3,), (4,)) and samples.dtype == np.uint8):
        raise ValueError(f"{samples.dtype} values of shape {samples.shape} are no image; write them to .npy")
    return Image.fromarray(samples)
