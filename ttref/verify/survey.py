"""Writes the table of libraries against cases: `python -m ttref.verify.survey docs/libraries.md`."""

from collections import Counter
from importlib.metadata import version
from pathlib import Path

from ttref.fast.progress import progress_bar
from ttref.verify import VERSION, Verdict, verify
from ttref.verify.adapter import LIBRARIES, library_module
from ttref.verify.signatures import SIGNATURES

_MARKS = {"passed": "·", "declined": "–", "skipped": "", "wrong": "**W**", "crashed": "E", "hung": "H"}
_HEAD = """# Libraries against cases

Catalogue version {version}, with NumPy {numpy} and PyTorch {torch}. `python -m ttref.verify.survey docs/libraries.md`
writes this page, and `ttref verify NAME` gives the details of each failure.

A failure says that a library misses ttref's contract on that input. That contract asks more than many libraries
promise, above all at extreme scales, and one weakness often fails many cases. What a library does not claim is
declined. Integer cores, tensors of order 1 and all-zero input are edge cases that few document either way.
"""


def _table(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def _share(verdicts: list[Verdict], function: str) -> str:
    counts = Counter(v.status for v in verdicts if v.function == function and v.level == "basic")
    tried = counts.total() - counts["declined"] - counts["skipped"]
    return f"{counts['passed']}/{tried}" if tried else ""


def page(results: dict[str, list[Verdict]]) -> str:
    notes = [
        f"- **{name} {version(package)}.** {' '.join(library_module(name).NOTES.split())}"
        for name, package in LIBRARIES.items()
    ]
    shares = [[function, *(_share(verdicts, function) for verdicts in results.values())] for function in SIGNATURES]
    parts = [
        _HEAD.format(version=VERSION, numpy=version("numpy"), torch=version("torch")) + "\n" + "\n".join(notes),
        "## Basic cases passed, of those tried",
        _table(["", *results], shares),
        "## Each case that any library fails",
        "**W** is a wrong answer in silence, E an exception or crash, H a hang, · a pass and – declined.",
    ]
    for function in SIGNATURES:
        rows = [row for row in zip(*results.values()) if row[0].function == function]
        tried = [n for n in range(len(results)) if rows[0][n].status != "skipped"]
        lines = [
            [row[0].case.partition("/")[2] + f" ({row[0].level})" * (row[0].level != "basic")]
            + [_MARKS[row[n].status] for n in tried]
            for row in rows
            if any(verdict.is_failure for verdict in row)
        ]
        parts += [f"### {function}", _table(["", *(list(results)[n] for n in tried)], lines)] if lines else []
    return "\n\n".join(parts) + "\n"


def survey(path: Path) -> None:
    """Verify every known library and its variants, and write the page."""
    targets = [f"{n}:{v}".rstrip(":") for n in LIBRARIES for v in ("", *vars(library_module(n)).get("VARIANTS", ()))]
    with progress_bar("verifying") as advance:
        results = {target: verify(target, callback=lambda verdict: advance(verdict.case)) for target in targets}
    path.write_text(page(results), "utf-8")


if __name__ == "__main__":
    import typer

    typer.run(survey)
