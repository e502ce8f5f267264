"""Fills the pages in papers/ from the ledger: `python -m ttref.equations.pages papers`.

A page marks each place with `<!-- ledger: LABEL -->` and `<!-- end -->`; what lies between is replaced.
labels.md and errata.md have one place each, marked `<!-- generated -->`.
"""

import re
from pathlib import Path

from . import find
from .figures import diagrams
from .listings import errata, labels, source_block

PLACE = re.compile(r"<!-- ledger: (?P<label>.+?) -->\n.*?<!-- end -->", re.DOTALL)
_LISTING = re.compile(r"(?<=<!-- generated -->\n).*?(?=<!-- end -->)", re.DOTALL)


def current_pages(folder: Path) -> dict[str, str]:
    """What each page in the folder should hold, by name."""
    pages = {path.name: path.read_text("utf-8") for path in sorted(folder.glob("*.md"))}
    homes = {place["label"]: name for name, page in pages.items() for place in PLACE.finditer(page)}
    for name, listing in (("labels.md", labels), ("errata.md", errata)):
        if name in pages:
            before, after = _LISTING.split(pages[name])
            pages[name] = f"{before}\n{listing(homes)}\n\n{after}"
    return {name: PLACE.sub(_embedded, page) for name, page in pages.items()}


def refresh(folder: Path) -> None:
    """Bring every page and diagram in the folder up to date."""
    (folder / "figures").mkdir(exist_ok=True)
    for name, diagram in diagrams().items():
        (folder / "figures" / f"{name}.svg").write_text(diagram.svg, "utf-8")
    for name, page in current_pages(folder).items():
        (folder / name).write_text(page, "utf-8")


def _embedded(place: re.Match[str]) -> str:
    entry = find(place["label"])
    is_in_group = "\n## " in PLACE.sub("", place.string[: place.start()])
    blocks = [
        f"<!-- ledger: {entry.label} -->",
        f"{'###' if is_in_group else '##'} {entry.heading}",
        f"```math\n{entry.formula}\n```",
        *(f"> **Erratum.** As printed, {e.printed}. Corrected: {e.corrected}." for e in entry.errata),
        source_block("The reference", entry.source(of_reference=True)),
        "<!-- end -->",
    ]
    return "\n\n".join(blocks)


if __name__ == "__main__":
    import typer

    typer.run(refresh)
