import json

import pytest

from ttref.cli import main


@pytest.fixture
def ttref_command(capsys, tmp_path, monkeypatch):
    """Runs the command line in a scratch folder, and returns its status and output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return stop.value.code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def results(tmp_path):
    return lambda: {row["case"]: row for row in json.loads((tmp_path / "out.json").read_text())}
