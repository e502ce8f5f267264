import contextlib
import io
import os
import pickle
import subprocess
import sys
import wave
import zlib
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from PIL import Image

from ttref import TT, TTMatrix, gallery, load, quantize, save
from ttref.io import read_array, write_array
from ttref.io.arrays import read_with_origin
from ttref.io.origin import Origin, to_samples
from ttref.io.trains import load_with_origin

VERSION_1 = Path(__file__).parent / "data" / "version1.npz"
PIXELS = np.random.default_rng(0).integers(0, 256, (6, 9, 4), dtype=np.uint8)
MATRIX = np.arange(12.0).reshape(3, 4)


def refused(call, path, words, *arguments):
    with pytest.raises(ValueError, match=words) as caught:
        call(path, *arguments)
    assert path.name in str(caught.value)


def altered(path, **changes):
    with np.load(VERSION_1) as archive:
        np.savez(path, **{name: value for name, value in {**archive, **changes}.items() if value is not None})
    return path


@pytest.mark.parametrize(
    "make",
    [
        lambda: TT(gallery.random((2,) * 12, 3, dtype=complex).cores, error=0.25),
        lambda: TTMatrix([np.arange(12).reshape(1, 2, 3, 2), np.arange(8).reshape(2, 4, 1, 1)], error=1e-3),
        lambda: quantize(PIXELS, rtol=0.2),
        lambda: quantize(np.array(2.0)),
    ],
)
def test_save_and_load_keep_every_bit(tmp_path, make):
    x = make()
    save(tmp_path / "no suffix", x)
    y = load(tmp_path / "no suffix")
    assert (type(y), y.shape, y.error) == (type(x), x.shape, x.error)
    assert np.array_equal(y.to_dense(), x.to_dense())
    assert os.listdir(tmp_path) == ["no suffix"]


def test_a_version_1_file_still_loads():
    x, origin = load_with_origin(VERSION_1)
    np.testing.assert_allclose(x.to_dense(), [[3, 4, 6], [6, 8, 12]])
    assert (x.error, origin) == (0.125, Origin("int16", sample_rate=8000))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"ttref_version": 2}, "version 2.*newer"),
        ({"kind": "Ring"}, "Ring"),
        ({"core_2": None}, "core_2"),
        ({"core_1": np.ones((2, 2, 1))}, "rank"),
        ({"core_1": np.full((1, 2, 1), np.nan)}, "NaN"),
        ({"shape": [2, 5]}, "does not fit"),
    ],
)
def test_foreign_and_inconsistent_archives(tmp_path, changes, words):
    refused(load, altered(tmp_path / "x.npz", **changes), words)


def test_a_train_cut_off_anywhere_is_refused(tmp_path):
    whole, path = VERSION_1.read_bytes(), tmp_path / "cut.npz"
    for length in range(0, len(whole), 37):
        path.write_bytes(whole[:length])
        refused(load, path, "cut off" if length else "empty")


class Marker:
    """Unpickling one makes a folder."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_nothing_is_unpickled(tmp_path):
    marker = Marker(tmp_path / "unpickled")
    objects = np.array([marker])
    (tmp_path / "pickle.npz").write_bytes(pickle.dumps(marker))
    np.save(tmp_path / "objects.npy", objects)
    np.savez(tmp_path / "objects.npz", objects)
    altered(tmp_path / "core.npz", core_0=objects)
    for path in list(tmp_path.iterdir()):
        refused(load, path, None)
        refused(read_array, path, None)
    assert not os.path.exists(marker.path)


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_an_interrupted_save_leaves_the_old_file(tmp_path, monkeypatch, failure):
    def write_half(file, **_):
        file.write(b"PK half")
        raise failure

    path = tmp_path / "x.npz"
    path.write_bytes(b"old")
    monkeypatch.setattr(np, "savez", write_half)
    with pytest.raises(type(failure)):
        save(path, gallery.ones((2, 2)))
    assert (path.read_bytes(), os.listdir(tmp_path)) == (b"old", ["x.npz"])


def test_save_keeps_permissions_and_links(tmp_path):
    path, plain, link = tmp_path / "x.npz", tmp_path / "plain", tmp_path / "link.npz"
    plain.touch()
    save(path, gallery.ones((2,)))
    assert path.stat().st_mode == plain.stat().st_mode
    path.chmod(0o640)
    link.symlink_to(path)
    save(link, gallery.ones((3,)))
    assert (path.stat().st_mode & 0o777, link.is_symlink(), load(path).shape) == (0o640, True, (3,))


def test_save_refuses_bad_arguments(tmp_path):
    with pytest.raises(TypeError, match="ndarray"):
        save(tmp_path / "x.npz", MATRIX)
    refused(save, tmp_path, "not a regular file", gallery.ones((2,)))
    refused(save, tmp_path / "absent" / "x.npz", "does not exist", gallery.ones((2,)))


@pytest.mark.parametrize(
    ("name", "array", "origin"),
    [
        ("a.NPY", MATRIX + 1j, None),
        ("a.npz", MATRIX, None),
        ("a.MAT", MATRIX.reshape(2, 3, 2), None),
        ("grey.png", PIXELS[..., 0], Origin("uint8", frames=1)),
        ("grey alpha.png", PIXELS[..., :2], Origin("uint8", frames=1)),
        ("alpha.PNG", PIXELS, Origin("uint8", frames=1)),
        ("colour.bmp", PIXELS[..., :3], Origin("uint8", frames=1)),
        ("bits.png", PIXELS[..., 0] > 99, Origin("bool", frames=1)),
        ("deep.png", PIXELS[..., 0] * np.uint16(255), Origin("uint16", frames=1)),
        ("deep.pgm", PIXELS[..., 0] * np.uint16(255), Origin("uint16", frames=1)),
        ("float.tif", MATRIX.astype("f4") / 7, Origin("float32", frames=1)),
        ("stack.tiff", PIXELS, Origin("uint8", frames=6)),
        ("byte.wav", PIXELS.ravel(), Origin("uint8", sample_rate=8000)),
        ("stereo.WAV", PIXELS.reshape(-1, 2) * np.int16(-99), Origin("int16", sample_rate=44100)),
        ("deep.wav", PIXELS.reshape(-1, 2) * np.int32(-30001), Origin("int24", sample_rate=96000)),
        ("float.wav", MATRIX.astype("f4") / 12, Origin("float32", sample_rate=48000)),
    ],
)
def test_each_format_round_trips_and_notices_damage(tmp_path, name, array, origin):
    path = tmp_path / name
    write_array(path, array, origin)
    values, found = read_with_origin(path)
    np.testing.assert_array_equal(values, array, strict=True)
    assert found == (origin or Origin(array.dtype.name))
    whole = path.read_bytes()
    for content in (b"", b"time,value\n0,1\n" * 20, whole[: len(whole) // 2]):
        path.write_bytes(content)
        refused(read_array, path, "empty|cannot be read")


def test_24_bit_samples_are_not_scaled(tmp_path):
    samples = [-(2**23), -1, 1, 2**23 - 1]
    with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
        sound.setparams((1, 3, 8000, 4, "NONE", ""))
        sound.writeframes(b"".join(sample.to_bytes(3, "little", signed=True) for sample in samples))
    assert read_array(tmp_path / "a.wav").tolist() == samples


def test_samples_are_rounded_and_clipped():
    assert to_samples(np.array([-3.0, 0.6, 254.4, 300]), "uint8").tolist() == [0, 1, 254, 255]
    assert to_samples(np.array([-1e9, 1e9]), "int24").tolist() == [-(2**23), 2**23 - 1]
    assert to_samples(np.array([1e30]), "int64")[0] > 2**62


def test_big_endian_fortran_npy(tmp_path):
    np.save(tmp_path / "a.npy", np.asfortranarray(MATRIX.astype(">f4")))
    np.testing.assert_array_equal(read_array(tmp_path / "a.npy"), MATRIX.astype("f4"), strict=True)


@pytest.mark.parametrize(
    ("array", "words"), [([1, np.inf], r"infinity.*\(1,\)"), ([], "empty"), (["a"], "not numbers")]
)
def test_unusable_values(tmp_path, array, words):
    np.save(tmp_path / "a.npy", array)
    refused(read_array, tmp_path / "a.npy", words)


@pytest.mark.parametrize(("name", "write"), [("a.npz", lambda p, d: np.savez(p, **d)), ("a.mat", scipy.io.savemat)])
def test_several_arrays_are_listed(tmp_path, name, write):
    path = tmp_path / name
    write(path, {"first": MATRIX, "second": MATRIX.T})
    refused(read_array, path, r"--key: first \(3x4.*second \(4x3")
    refused(read_array, path, "no array 'third'.*first", "third")
    assert np.array_equal(read_array(path, "second"), MATRIX.T)


def test_sparse_matrices_are_filled_in_up_to_the_limit(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"A": scipy.sparse.csc_array(MATRIX)})
    scipy.sparse.save_npz(tmp_path / "a.npz", scipy.sparse.csr_array(MATRIX))
    assert np.array_equal(read_array(tmp_path / "a.mat"), MATRIX)
    assert np.array_equal(read_array(tmp_path / "a.npz"), MATRIX)
    scipy.sparse.save_npz(tmp_path / "a.npz", scipy.sparse.eye_array(10**5))
    refused(read_array, tmp_path / "a.npz", "sparse matrix")


def test_matlab_cells_and_hdf5_are_refused_with_advice(tmp_path):
    path = tmp_path / "a.mat"
    scipy.io.savemat(path, {"c": np.array([MATRIX, "text"], dtype=object)})
    refused(read_array, path, "c is a MATLAB cell")
    path.write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM".ljust(388, b"\0") + b"\x89HDF")
    refused(read_array, path, "-v7")


def test_palette_and_cmyk_become_colours(tmp_path):
    image = Image.fromarray(np.array([[0, 1]], dtype=np.uint8))
    image.putpalette([255, 0, 0, 0, 0, 200])
    image.save(tmp_path / "a.gif")
    image.save(tmp_path / "a.png", transparency=0)
    Image.new("CMYK", (1, 1), (0, 255, 255, 0)).save(tmp_path / "a.tif")
    assert read_array(tmp_path / "a.gif").tolist() == [[[255, 0, 0], [0, 0, 200]]]
    assert read_array(tmp_path / "a.png").tolist() == [[[255, 0, 0, 0], [0, 0, 200, 255]]]
    assert read_array(tmp_path / "a.tif").tolist() == [[[255, 0, 0]]]


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_exif_rotation_is_applied(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(PIXELS).save(tmp_path / name, exif=exif)
    assert np.array_equal(read_array(tmp_path / name), np.rot90(PIXELS, -1))


def test_unequal_frames_need_a_choice(tmp_path):
    path = tmp_path / "a.tif"
    Image.fromarray(PIXELS).save(path, save_all=True, append_images=[Image.fromarray(PIXELS[:2])])
    refused(read_array, path, "--key 0 to 1")
    refused(read_array, path, "frame number", "2")
    assert np.array_equal(read_array(path, "1"), PIXELS[:2])


def test_16_bit_colour_is_not_silently_cut_to_8(tmp_path):
    def chunk(body):
        return (len(body) - 4).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)

    header = b"IHDR" + (1).to_bytes(4) * 2 + bytes([16, 2, 0, 0, 0])
    content = b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [header, b"IDAT" + zlib.compress(bytes(7)), b"IEND"]))
    assert Image.open(io.BytesIO(content)).mode == "RGB"
    (tmp_path / "a.png").write_bytes(content)
    refused(read_array, tmp_path / "a.png", "16-bit")
    (tmp_path / "a.ppm").write_bytes(b"P6 1 1 1023 " + bytes(6))
    refused(read_array, tmp_path / "a.ppm", "16-bit")


@pytest.mark.parametrize("name", ["a.tif", "a.gif", "a.png"])
def test_a_cut_off_stack_never_loses_frames_silently(tmp_path, name):
    path = tmp_path / name
    first, second = map(Image.fromarray, PIXELS[:2])
    first.save(path, save_all=True, append_images=[second], compression="tiff_lzw")
    stack = read_array(path)
    assert len(stack) == 2
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with contextlib.suppress(ValueError):
            assert np.array_equal(read_array(path), stack)


@pytest.mark.parametrize(
    ("name", "array", "origin", "words"),
    [
        ("a.csv", MATRIX, None, "unknown suffix"),
        ("a.wav", MATRIX, None, "sample rate"),
        ("a.png", MATRIX, None, "float64"),
        ("a.tif", MATRIX + 1j, None, "complex"),
        ("a.png", PIXELS.ravel(), None, "no image"),
        ("a.jpg", PIXELS, None, "RGBA"),
        ("a.bmp", PIXELS, Origin("uint8", frames=6), "frame"),
    ],
)
def test_a_format_that_cannot_hold_the_array_writes_nothing(tmp_path, name, array, origin, words):
    with pytest.raises((ValueError, OSError), match=words):
        write_array(tmp_path / name, array, origin)
    assert os.listdir(tmp_path) == []


def test_import_is_light():
    code = "import sys, ttref.io; print([name for name in ('PIL', 'scipy', 'numba') if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
