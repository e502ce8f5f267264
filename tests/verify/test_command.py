"""`ttref verify`: its verdicts, its reports, and what it survives."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from ttref import reference
from ttref.verify import VERSION, Wrong, cases

PLAIN = (Path(__file__).parent / "plain_adapter.py").read_text()
MARKUP = "</dd><script>document.title = 'taken'</script><img src=x onerror=\"document.title='taken'\">\x1b[2J"


def test_the_catalogue_is_fixed_for_its_version():
    every = cases()
    trains = [
        value for case in every if case.level == "basic" for value in case.arguments.values() if isinstance(value, list)
    ]
    fingerprint = sum(float(np.tanh(np.abs(train[0]).sum())) for train in trains if np.isfinite(train[0]).all())
    assert len({case.name for case in every}) == len(every)
    assert (VERSION, len(every), round(fingerprint, 3)) == (1, 564, 571.251)


def test_ttref_passes_everything(ttref_command, results):
    assert ttref_command("verify", "ttref", "--strict", "--json", "out.json")[0] == 0
    assert {row["status"] for row in results().values()} == {"passed"}
    assert not Path("ttref-failures").exists()


def test_the_template_passes_and_hard_cases_count_only_if_strict(ttref_command):
    assert ttref_command("verify", "--template", "mine.py")[0] == 0
    assert ttref_command("verify", "--template")[1] == Path("mine.py").read_text()
    assert ttref_command("verify", "--template", "mine.py")[0] == 2
    assert ttref_command("verify", "mine.py")[0] == 0
    assert ttref_command("verify", "mine.py", "--strict", "--only", "round/2000*")[0] == 1


def test_a_failure_is_shrunk_saved_and_replayed(ttref_command, results):
    Path("it's mine.py").write_text(PLAIN.replace("a.conj()", "a"))
    status, text = ttref_command("verify", "it's mine.py", "--only", "vdot/complex", "--json", "out.json")
    row = results()["vdot/complex"]
    assert (status, row["status"], row["smallest"]) == (1, "wrong", "x: 1 cores (1, 2, 1); y: 1 cores (1, 2, 1)")
    assert all(row[key] in text for key in ("expected", "got", "cause", "equation"))
    with pytest.raises(Wrong) as caught:
        exec(row["replay"], {})
    assert caught.value.got == row["got"]


def test_a_crash_or_a_hang_costs_one_case(ttref_command, results):
    Path("a.py").write_text(
        "import ctypes, os, sys, time\nfrom ttref.verify.template import norm as right\n"
        "def norm(x):\n"
        "    print('chatter'); sys.stdin.read()\n"
        "    if len(x) == 60: ctypes.string_at(0)\n"
        "    if len(x) == 9: time.sleep(99)\n"
        "    if x[0].shape[1] == 300: sys.exit(3)\n"
        "    if x[0].shape[2] == 64: raise KeyError('rank')\n"
        "    if x[0].dtype.kind == 'c': raise NotImplementedError\n"
        "    return right(x)\n"
    )
    assert ttref_command("verify", "a.py", "--timeout", 2, "--json", "out.json")[0] == 1
    others = {case: row["status"] for case, row in results().items() if row["status"] not in ("passed", "skipped")}
    assert others == {
        "norm/binary": "hung",
        **dict.fromkeys(["norm/order-60", "norm/large-modes", "norm/rank-64"], "crashed"),
        **dict.fromkeys(["norm/complex", "norm/complex-uneven", "norm/complex-redundant"], "declined"),
    }
    assert "Segmentation fault" in results()["norm/order-60"]["got"]


@pytest.mark.parametrize(
    ("source", "status", "message"),
    [
        ("import no_such_module", 2, "a.py does not import: ModuleNotFoundError: No module named 'no_such_module'"),
        ("def (", 2, "a.py does not import: SyntaxError"),
        ("import os; os._exit(4)", 2, "a.py does not import: the process ended (exit status 4)"),
        ("def rounding(x): ...", 2, "none of the functions"),
        ("def add(x, y): ...", 1, "a list of 4 cores\n  got      None"),
        ("def add(x, y): return {}", 1, "a dict"),
        ("def add(x, y): return [c[0] for c in x]", 1, "core 0 to be of shape (1, 3, 3)"),
        ("def add(x, y): return [[c, None] for c in x]", 1, "a list of 2"),
    ],
)
def test_a_broken_adapter_is_explained(ttref_command, source, status, message):
    Path("a.py").write_text(source)
    found, text = ttref_command("verify", "a.py", "--only", "add/even")
    assert found == status
    assert message.replace("4 cores", "1 cores").replace("(1, 3, 3)", "(1, 2, 1)") in text


@pytest.mark.parametrize("call", ["verify", "verify nothing.py", "verify ttref --only nothing", "verify teneva:x"])
def test_a_wrong_call_exits_2(ttref_command, call):
    assert ttref_command(*call.split())[0] == 2


def test_a_missing_library_is_named(ttref_command):
    Path("tenpy.py").write_text("import tenpy_is_missing")
    assert "pip install physics-tenpy" in ttref_command("verify", "tenpy")[1]


@pytest.fixture
def page(ttref_command):
    Path("a.py").write_text(
        f"def norm(x): raise ValueError({MARKUP!r})\ndef add(x, y): raise NotImplementedError({MARKUP!r})"
    )
    assert "\x1b" not in ttref_command("verify", "a.py", "--only", "*/even", "--html", "out.html")[1]
    return Path("out.html").resolve()


def test_text_from_the_tested_code_stays_text(page):
    assert page.read_text().count("&lt;script&gt;") == 2
    assert "<script" not in page.read_text()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_page_in_a_browser(page):
    command = ["chromium", "--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert "<title>ttref: a.py</title>" in dom
    assert "&lt;script&gt;document.title" in dom
    assert "<img" not in dom


def test_the_measures_match_dense_values_and_closed_forms():
    x, y = cases(["vdot/complex-uneven"])[0].arguments.values()
    a, b = reference.to_dense(x), reference.to_dense(y)
    value, exponent = reference.scaled_vdot(x, y)
    assert value * 2.0**exponent == pytest.approx(np.vdot(a, b), rel=1e-13)
    assert 2 ** reference.log2_distance(x, y) == pytest.approx(np.linalg.norm(a - b), rel=1e-13)
    assert reference.log2_norm([np.full((1, 4, 1), 0.125)] * 3000) == -6000
