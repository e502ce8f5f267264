"""Fills the pages in papers/ from the ledger: `python -m ttref.equations.pages papers`.

A page marks each place with `<!-- ledger: LABEL -->` and `<!-- end -->`; what lies between is replaced.
"""

import re
from pathlib import Path

from . import Equation, find
from .figures import diagrams

PLACE = re.compile(r"<!-- ledger: (?P<label>.+?) -->\n.*?<!-- end -->", re.DOTALL)


def filled(page: str) -> str:
    """The page with every marked place brought up to date."""
    return PLACE.sub(lambda place: _embedded(find(place["label"])), page)


def refresh(folder: Path) -> None:
    """Bring every page in the folder up to date."""
    (folder / "figures").mkdir(exist_ok=True)
    for name, diagram in diagrams().items():
        (folder / "figures" / f"{name}.svg").write_text(diagram.svg, "utf-8")
    for path in sorted(folder.glob("*.md")):
        path.write_text(filled(path.read_text("utf-8")), "utf-8")


def _embedded(entry: Equation) -> str:
    errata = [f"> **Erratum.** As printed, {e.printed}. Corrected: {e.corrected}." for e in entry.errata]
    blocks = [
        f"<!-- ledger: {entry.label} -->",
        f"### {entry.title} {entry.meaning}",
        f"```math\n{entry.formula}\n```",
        *errata,
        "<details><summary>The reference</summary>",
        # Not `python`: Sybil would run it.
        f"```py\n{entry.source(of_reference=True)}\n```",
        "</details>",
        "<!-- end -->",
    ]
    return "\n\n".join(blocks)


if __name__ == "__main__":
    import typer

    typer.run(refresh)
