"""The report on made-up results, and the comparison on adapters whose answers are known."""

import json

import pytest
from typer.testing import CliRunner

from benchmarking.__main__ import app
from benchmarking.compare import best_seconds


def report(folder, exponent):
    ranks, sizes = [16, 32, 64, 128], ["16", "256", "4096"]
    results = {
        "scaling.round_in_R.time_call": [[1e-9 * R**exponent for R in ranks], [list(map(str, ranks))]],
        "scaling.round_against_dense.time_call": [[2, 2, 2, 1, 3, 9], [["'train'", "'dense'"], sizes]],
        "scaling.norm_in_N.time_call": [None, [["8"]]],
    }
    saved = {"result_columns": ["result", "params"], "results": results, "params": {"cpu": "any", "num_cpu": "2"}}
    (folder / "run.json").write_text(json.dumps(saved))
    return CliRunner().invoke(app, ["report", str(folder), "-o", str(folder)])


def test_the_report_fits_exponents_and_finds_the_crossing(tmp_path):
    assert report(tmp_path, 2.9).exit_code == 0
    assert "| round | 2.90 (3) | 256 |" in (tmp_path / "scaling.md").read_text("utf-8")
    assert "<svg" in (tmp_path / "scaling.svg").read_text("utf-8")


def test_an_exponent_above_theory_fails(tmp_path):
    result = report(tmp_path, 4)
    assert (result.exit_code, "4.00 (3) **too steep**" in result.output) == (1, True)


def test_a_folder_without_results_is_a_wrong_call(tmp_path):
    assert CliRunner().invoke(app, ["report", str(tmp_path)]).exit_code == 2


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("def round(x, rtol): return [2 * x[0], *x[1:]]", "wrong"),
        ("def round(x, rtol): raise KeyError", "fails"),
        ("def norm(x): return 0", ""),
    ],
)
def test_only_right_answers_are_timed(tmp_path, monkeypatch, source, verdict):
    monkeypatch.setenv("TTREF_ADAPTER", "")
    (tmp_path / "adapter.py").write_text(source)
    assert best_seconds(str(tmp_path / "adapter.py"), "round", (6, 4, 3)) == verdict
    assert best_seconds("ttref", "round", (6, 4, 3)) > 0
