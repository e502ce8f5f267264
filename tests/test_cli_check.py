"""`ttref check` and `ttref explain`."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from ttref.cli import main
from ttref.equations import LEDGER
from ttref.equations.data import Data


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(arguments))
        return stop.value.code, "".join(capsys.readouterr())

    return command


def report(folder):
    return json.loads((folder / "out.json").read_text())


def test_every_equation_passes(run, tmp_path):
    status, text = run("check", "--json", "out.json")
    assert status == 0, text
    assert [row["label"] for row in report(tmp_path)] == list(LEDGER)
    assert all(row["passed"] and row["reference_seconds"] > 0 and row["fast_seconds"] > 0 for row in report(tmp_path))
    assert all(entry.meaning in text for entry in LEDGER.values())


def test_labels_choose_equations(run, tmp_path):
    assert run("check", "31", "(31)", "table I", "fig18", "--json", "out.json")[0] == 0
    assert [row["label"] for row in report(tmp_path)] == ["31", "Table I", "Fig 18"]


@pytest.mark.parametrize("broken", [lambda G: [2 * core for core in G], lambda G: np.nan, lambda G: G[99]])
def test_a_mismatch_or_a_crash_exits_1(run, tmp_path, monkeypatch, broken):
    monkeypatch.setitem(LEDGER, "12", replace(LEDGER["12"], fast=broken))
    status, text = run("check", "12", "13", "--json", "out.json")
    assert status == 1
    assert "FAILED" in text
    assert [row["passed"] for row in report(tmp_path)] == [False, True]


RNG = np.random.default_rng(0)
ARRAYS = {
    "photo": RNG.integers(0, 256, (20, 31, 3), dtype=np.uint8),
    "vector": RNG.standard_normal(1009),
    "complex matrix": RNG.standard_normal((12, 9)) + 1j * RNG.standard_normal((12, 9)),
    "five modes": RNG.standard_normal((2, 3, 2, 3, 2)),
    "huge values": 1e300 * RNG.standard_normal((3, 4, 5)),
    "zeros": np.zeros((3, 4)),
    "one number": np.ones(1),
}


@pytest.mark.parametrize("kind", ARRAYS)
def test_data_of_any_shape(run, tmp_path, kind):
    np.save(tmp_path / "[bold]x.npy", ARRAYS[kind])
    status, text = run("check", "--data", "[bold]x.npy", "--json", "out.json")
    assert status == 0, text
    assert f"[bold]x.npy: shape {ARRAYS[kind].shape}" in text
    assert [row["label"] for row in report(tmp_path)] == [label for label in LEDGER if LEDGER[label].data_limit]
    assert all(row["compared_on"] for row in report(tmp_path))


def test_the_equations_get_the_files_numbers(run, tmp_path, monkeypatch):
    entry, seen = LEDGER["12"], []
    monkeypatch.setitem(LEDGER, "12", replace(entry, fast=lambda G: seen.append(entry.fast(G)) or seen[-1]))
    X = np.arange(24.0).reshape(2, 3, 4) / 32
    np.savez(tmp_path / "two.npz", first=X[::-1], second=X)
    assert run("check", "12", "--data", "two.npz", "--key", "second")[0] == 0
    np.testing.assert_allclose(seen[-1], X, atol=1e-14)


def test_the_report_says_when_it_sampled(run, tmp_path):
    np.save(tmp_path / "x.npy", RNG.random((20, 20, 20)))
    assert run("check", "12", "32", "--data", "x.npy", "--json", "out.json")[0] == 0
    notes = [row["compared_on"] for row in report(tmp_path)]
    assert notes == ["all as 20x20x20, rank 8", "sample as 10x10x10, rank 8"]


@pytest.mark.parametrize("shape", [(10**6,), (3, 10**5), (427, 640, 3)])
def test_samples_use_most_of_their_limit(shape):
    assert 500 < Data(np.ones(shape)).sample(1024).size <= 1024


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "999"], "no equation has the label '999'"),
        (["explain", "table IX"], "no equation has the label 'table IX'"),
        (["check", "--data", "missing.npy"], "missing.npy"),
        (["check", "--data", "nan.npy"], "nan.npy"),
        (["check", "21", "--data", "x.npy"], "(21) does not take one tensor"),
        (["check", "--key", "a"], "no --data"),
        (["check", "--json", "nowhere/out.json"], "nowhere"),
        (["check", "--data", "x.npy", "--json", "x.npy"], "is also the input"),
    ],
)
def test_bad_input_gets_one_line(run, tmp_path, arguments, message):
    np.save(tmp_path / "x.npy", np.ones(4))
    np.save(tmp_path / "nan.npy", [1, np.nan])
    status, text = run(*arguments)
    assert status == 2
    assert message in text
    assert text.count("\n") == 1


@pytest.mark.parametrize("label", LEDGER)
def test_explain(run, label):
    entry = LEDGER[label]
    status, text = run("explain", label)
    assert status == 0, text
    assert entry.formula in text
    assert all(erratum.printed in text for erratum in entry.errata)
    assert all(re.search(rf"(def|class) {function.__name__}[(\[:]", text) for function in entry.uses)
    assert "The two agree" in text
