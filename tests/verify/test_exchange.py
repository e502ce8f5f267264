"""Grading through files."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.io

from ttref.verify import load_case, template
from ttref.verify.adapter import sampler
from ttref.verify.signatures import SIGNATURES

ONLY = ["--only", "*/uneven", "--only", "*/size-1-modes", "--only", "*/order-1"]
CLIENT = Path(__file__).parents[2] / "examples" / "octave_client.m"


def flattened(name, value):
    if not isinstance(value, list):
        return {name: value}
    return {key: item for n, part in enumerate(value) for key, item in flattened(f"{name}_{n}", part).items()}


def as_matlab_would(value):
    if isinstance(value, list):
        return np.fromiter(map(as_matlab_would, value), object)
    value = np.atleast_2d(value)
    while value.ndim > 2 and value.shape[-1] == 1:
        value = value[..., 0]
    return value


@pytest.mark.parametrize("suffix", [".npz", ".mat"])
def test_answers_are_graded(ttref_command, results, suffix):
    ttref_command("cases", "export", "box", *ONLY)
    assert "holds no answers" in ttref_command("cases", "grade", "box")[1]
    for path in sorted(Path("box").iterdir()):
        case = load_case(path)
        answer = getattr(template, case.function)(*(sampler(v) if k == "f" else v for k, v in case.arguments.items()))
        named = dict(zip(SIGNATURES[case.function].results, answer if isinstance(answer, tuple) else [answer]))
        if suffix == ".npz":
            np.savez(
                path.with_suffix(".answer.npz"), **{k: v for item in named.items() for k, v in flattened(*item).items()}
            )
        else:
            scipy.io.savemat(path.with_suffix(".answer.mat"), {k: as_matlab_would(v) for k, v in named.items()})
    assert ttref_command("cases", "grade", "box", "--json", "out.json")[0] == 0
    assert {row["status"] for row in results().values()} == {"passed"}

    write = np.savez if suffix == ".npz" else lambda path, **members: scipy.io.savemat(path, members)
    write(f"box/norm--uneven.answer{suffix}", result=2.0)
    write(f"box/add--uneven.answer{suffix}", declined=1)
    write(f"box/vdot--uneven.answer{suffix}", error="too hard")
    write(f"box/round--uneven.answer{suffix}", other=1)
    Path(f"box/solve--uneven.answer{suffix}").write_bytes(b"PK cut off")
    assert ttref_command("cases", "grade", "box", "--json", "out.json")[0] == 1
    statuses = [results()[f"{name}/uneven"]["status"] for name in ("norm", "add", "vdot", "round", "solve")]
    assert statuses == ["wrong", "declined", "crashed", "wrong", "crashed"]


def test_cases_of_another_version_are_refused(ttref_command):
    Path("box").mkdir()
    np.savez("box/norm--even.npz", name="norm/even", version=0)
    assert "version 0 of the catalogue" in ttref_command("cases", "grade", "box")[1]


@pytest.mark.skipif(not shutil.which("octave"), reason="needs GNU Octave")
def test_the_octave_client_passes(ttref_command, results):
    ttref_command(
        "cases", "export", "box", "--format", "mat", "--only", "norm", "--only", "round", "--only", "to_dense"
    )
    subprocess.run(["octave", "--no-gui", CLIENT, "box"], check=True, capture_output=True, timeout=300)
    status, text = ttref_command("cases", "grade", "box", "--json", "out.json")
    assert status == 0, text
    assert "skipped" not in {row["status"] for row in results().values()}
