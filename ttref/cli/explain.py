"""`ttref explain`: one equation's formula, errata, sources and a worked case."""

from typing import Annotated, Any

import typer

_MAX_PRINTED = 64


def explain(label: Annotated[str, typer.Argument(help="Such as 31, 'table I' or fig18.")]) -> None:
    """Show an equation: its formula, any erratum, both sources side by side, and a tiny worked case."""
    from rich.console import Console
    from rich.syntax import Syntax
    from rich.table import Column, Table

    from ttref.equations import Draw, find
    from ttref.equations.comparison import THRESHOLD, dense
    from ttref.fast.progress import progress_bar

    entry = find(label)
    with progress_bar(f"running {entry.title}"):
        outcome = entry.run(Draw(order=2, smallest=2, largest=2, whole=True))

    def side_by_side(*rows: Any) -> Table:
        sides = (Column(name, ratio=1, overflow="fold") for name in ("reference", "fast"))
        table = Table(*sides, box=None, expand=True, pad_edge=False)
        for row in rows:
            table.add_row(*row)
        return table

    console = Console(markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 244  # two whole lines of source
    console.print(f"{entry.heading} (section {entry.section})", style="bold")
    typer.echo(f"\n    {entry.formula}\n")
    for erratum in entry.errata:
        typer.echo(f"Erratum. As printed, {erratum.printed}. Corrected: {erratum.corrected}.\n")
    sources = (entry.source(of_reference=side) for side in (True, False))
    console.print(side_by_side([Syntax(text, "python", theme="ansi_dark", word_wrap=True) for text in sources]))

    console.print("\nA worked case (positions count from 0)", style="bold")
    for name, value in outcome.inputs.items():
        parts = {f"{name}[{n}]": part for n, part in enumerate(value)} if isinstance(value, list) else {name: value}
        for part_name, part in parts.items():
            typer.echo(f"{part_name} = {_shown(part)}")
    typer.echo()
    console.print(side_by_side(*zip(map(_shown, dense(outcome.expected)), map(_shown, dense(outcome.got)))))
    verdict = "agree" if outcome.passed else "DISAGREE"
    typer.echo(f"\nThe two {verdict}: the scaled error is {outcome.scaled_error:.2g}, and {THRESHOLD:g} fails.")
    if not outcome.passed:
        raise typer.Exit(1)


def _shown(value: Any) -> str:
    import numpy as np

    if not isinstance(value, np.ndarray):
        return str(value)
    text = np.array2string(value.round(9) + 0, threshold=_MAX_PRINTED, separator=", ", formatter={"all": "{:g}".format})
    return " ".join(text.split()) + (f", shape {value.shape}" if value.ndim > 1 else "")
