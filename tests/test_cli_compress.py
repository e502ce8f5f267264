import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from PIL import Image
from scipy.io import wavfile
from sklearn.datasets import load_sample_image

import ttref
from ttref.cli import main
from ttref.fast.progress import progress_bar


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds signal.npy; return its status, its facts by name, and stderr."""
    monkeypatch.chdir(tmp_path)
    np.save("signal.npy", np.sin(np.arange(1000) ** 2 / 9000))

    def command(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        out, err = capsys.readouterr()
        return stop.value.code, dict(row.split(maxsplit=1) for row in out.splitlines()), err

    return command


def distance(approximation, exact):
    return np.linalg.norm(approximation - exact.astype(float)) / np.linalg.norm(exact)


def test_a_photograph_is_compressed_described_drawn_and_restored(run):
    photo = load_sample_image("flower.jpg")[::4, ::4]
    Image.fromarray(photo).save("[red]$_$.PNG", "PNG")
    status, facts, _ = run("compress [red]$_$.PNG --rtol 0.1 -o out.npz --plot plot.png")
    saved = ttref.load("out.npz")
    assert status == 0
    assert facts["file"].startswith("[red]$_$.PNG")
    assert facts["ranks"].split() == list(map(str, saved.train.ranks))
    assert float(facts["ratio"]) == pytest.approx(photo.size / saved.train.storage, abs=0.005)
    assert float(facts["error"].split()[0]) == pytest.approx(distance(saved.to_dense(), photo), rel=1e-3)
    assert np.asarray(Image.open("plot.png")).shape[:2] == (800, 1100)
    assert run("info out.npz")[1]["ranks"] == facts["ranks"]
    assert run("expand out.npz -o back.png")[0] == 0
    back = np.asarray(Image.open("back.png"))
    assert np.array_equal(back, saved.to_dense().round().clip(0, 255))
    assert distance(back, photo) <= 0.1


def test_a_sound_keeps_its_rate_type_and_channels(run):
    samples = (30000 * np.sin(np.arange(999)[:, None] / [5, 9])).astype(np.int16)
    wavfile.write("in.wav", 22050, samples)
    assert run("info in.wav")[1]["samples"] == "int16 at 22050 Hz"
    assert run("compress in.wav --rtol 0 -q 3 -o out.npz")[0] == run("expand out.npz -o back.wav")[0] == 0
    assert Path("back.wav").read_bytes() == Path("in.wav").read_bytes()


def test_without_an_output_nothing_is_written_and_a_binding_cap_is_reported(run):
    status, facts, _ = run("compress signal.npy --rtol 1e-6 --max-rank 2")
    assert (status, os.listdir()) == (0, ["signal.npy"])
    assert "--max-rank 2" in facts["note"]


def test_key_picks_an_array(run):
    np.savez("two.npz", a=np.ones(5), b=np.ones((3, 7)))
    assert "a (5 float64), b (3x7 float64)" in run("compress two.npz --rtol 0.1")[2]
    assert run("compress two.npz --rtol 0.1 --key b")[1]["shape"] == "(3, 7)"


def test_a_huge_train_is_described_but_not_expanded(run):
    ttref.save("huge.npz", ttref.gallery.ones((10,) * 400))
    assert run("info huge.npz")[1]["ratio"] == "2.50e+396"
    assert run("expand huge.npz -o huge.npy")[0] == 2
    assert not os.path.exists("huge.npy")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("compress absent.npy --rtol 0.1", "absent.npy: No such file"),
        ("compress . --rtol 0.1", "directory"),
        ("compress signal.npy", "--rtol"),
        ("compress signal.npy --rtol 5", "fraction"),
        ("compress signal.npy --rtol nan", "fraction"),
        ("compress nan.npy --rtol 0.1 -o out.npz", "nan.npy: holds NaN"),
        ("compress one.npz --rtol 0.1 -o one.npz", "also the input"),
        ("compress one.npz --rtol 0.1 -o link.npz", "also the input"),
        ("compress signal.npy --rtol 0.1 -o out.png", "saved as .npz"),
        ("compress signal.npy --rtol 0.1 -o out.npz --plot absent/plot.png", "does not exist"),
        ("compress signal.npy --rtol 0.1 -o out.npz --plot plot.txt", "--plot"),
        ("compress train.npz --rtol 0.1", "ttref expand"),
        ("expand one.npz -o out.npy", "not saved by ttref"),
        ("expand train.npz -o train.npz", "also the input"),
        ("expand train.npz -o out.wav", "sample rate"),
        ("info cut.npz", "cut off"),
    ],
)
def test_bad_input_is_one_line_and_changes_no_file(run, line, words):
    np.save("nan.npy", [1, np.nan])
    np.savez("one.npz", np.ones(4))
    os.symlink("one.npz", "link.npz")
    ttref.save("train.npz", ttref.gallery.ones((2, 2)))
    Path("cut.npz").write_bytes(Path("train.npz").read_bytes()[:-30])
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, facts, message = run(line)
    assert (status, facts) == (2, {})
    assert words in message.splitlines()[-1]
    assert all(row.startswith("ttref: ") for row in message.splitlines())
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_help_imports_no_numba():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "ttref", "--help"], capture_output=True, text=True)
    assert done.returncode == 0
    assert "compress" in done.stdout
    assert "numba" not in done.stderr


@pytest.mark.parametrize("terminal", ["0", "1"])
def test_progress_shows_compilation_on_stderr(capsys, monkeypatch, terminal):
    monkeypatch.setenv("TTY_COMPATIBLE", terminal)
    monkeypatch.setenv("TERM", "xterm")
    with progress_bar("[/red].npy", total=1) as advance:
        numba.njit(lambda: 1)()
        advance()
    out, err = capsys.readouterr()
    assert out == ""
    assert "compiling" in err
    assert ("[/red].npy" in err) == (terminal == "1")
