"""`ttref check`: run both versions of the paper's equations and compare them."""

import json
import math
from pathlib import Path
from typing import Annotated, Any

import typer


def check(
    labels: Annotated[list[str] | None, typer.Argument(help="Such as 31, 'table I' or fig18. Default: all.")] = None,
    data: Annotated[Path | None, typer.Option(help="Run the equations that take one tensor on this file's.")] = None,
    key: Annotated[str | None, typer.Option(help="Which of the data file's arrays.")] = None,
    json_file: Annotated[Path | None, typer.Option("--json", help="Also write the results here.")] = None,
) -> None:
    """Run each equation as a dense reference and as the fast version. Exits 1 on a mismatch."""
    from ttref.cli.outputs import check_outputs
    from ttref.equations import Draw
    from ttref.equations.data import MAX_RANK, Data, DataDraw
    from ttref.fast.progress import progress_bar
    from ttref.io.arrays import read_array
    from ttref.io.files import check_destination, writing

    if key is not None and data is None:
        raise ValueError("--key chooses an array of the --data file, but there is no --data")
    entries = _chosen(labels, on_data=data is not None)
    if data is not None:
        check_outputs(data, json_file)
    elif json_file is not None:
        check_destination(json_file)
    source = None if data is None else Data(read_array(data, key), str(data))

    rows = []
    with progress_bar("checking", total=len(entries)) as advance:
        for entry in entries:
            if source is None:
                row = _result(entry, [Draw(seed, is_complex=seed % 2 == 1, order=3 + seed // 2) for seed in range(4)])
            else:
                draws = [DataDraw(source, entry.data_limit, turn) for turn in range(source.tensor.ndim)]
                row = _result(entry, draws) | {"data_shape": source.array.shape, "compared_on": draws[0].note}
            rows.append(row)
            advance()

    if source is not None:
        typer.echo(f"{data}: shape {source.array.shape}, {source.array.dtype}")
    _print_table(rows)
    if source is None:
        typer.echo("Each ran on 4 seeded cases, real and complex. They are tiny, so times are mostly call overhead.")
    else:
        typer.echo(f"Both versions get the same train of rank at most {MAX_RANK}, made from the data by TT-SVD.")
        typer.echo("A sample is every k-th entry along each mode: what that literal reference can afford.")
        typer.echo(f"Each ran {source.tensor.ndim} times, once for each core; times are totals.")
    if json_file is not None:
        with writing(json_file) as file:
            file.write(json.dumps(rows, indent=2, allow_nan=False).encode())
    if not all(row["passed"] for row in rows):
        raise typer.Exit(1)


def _chosen(labels: list[str] | None, *, on_data: bool) -> list[Any]:
    from ttref.equations import LEDGER, find

    usable = {label: entry for label, entry in LEDGER.items() if entry.data_limit or not on_data}
    named = {entry.label: entry for entry in map(find, labels or [])}
    for label, entry in named.items():
        if label not in usable:
            raise ValueError(f"{entry.title} does not take one tensor; with --data, choose from {', '.join(usable)}")
    return list((named or usable).values())


def _result(entry: Any, draws: list[Any]) -> dict[str, Any]:
    """One label's worst error and total times. JSON has no infinity, so an unbounded error is None."""
    row = {"label": entry.label, "meaning": entry.meaning, "passed": False, "scaled_error": None}
    try:
        outcomes = [entry.run(draw) for draw in draws]
    except Exception as error:  # the inputs are valid, so this is a failure of the library, not a wrong call
        return row | {"crash": f"{type(error).__name__}: {error}"}
    errors = [outcome.scaled_error for outcome in outcomes]
    return row | {
        "passed": all(outcome.passed for outcome in outcomes),
        "scaled_error": max(errors) if all(map(math.isfinite, errors)) else None,
        "reference_seconds": sum(outcome.reference_seconds for outcome in outcomes),
        "fast_seconds": sum(outcome.fast_seconds for outcome in outcomes),
    }


def _print_table(rows: list[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from ttref.equations import LEDGER
    from ttref.equations.comparison import THRESHOLD

    notes = ["compared_on"] if "compared_on" in rows[0] else []
    table = Table(
        Column("label", no_wrap=True),
        "meaning",
        *(note.replace("_", " ") for note in notes),
        *(Column(name, justify="right", no_wrap=True) for name in ("error", "ref ms", "fast ms")),
        Column(no_wrap=True),
        box=None,
        pad_edge=False,
    )
    for row in rows:
        table.add_row(
            LEDGER[row["label"]].title,
            row["meaning"],
            *(row[note] for note in notes),
            "inf" if row["scaled_error"] is None else f"{row['scaled_error']:.2g}",
            *(f"{1e3 * row[time]:.2f}" if time in row else "" for time in ("reference_seconds", "fast_seconds")),
            "ok" if row["passed"] else "FAILED",
            style=None if row["passed"] else "bold red",
        )
    console = Console(markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 160  # one line a label, for grep
    console.print(table)
    for row in rows:
        if "crash" in row:
            typer.echo(f"{LEDGER[row['label']].title} crashed: {row['crash']}")
    agreed = sum(row["passed"] for row in rows)
    typer.echo(f"{agreed} of {len(rows)} agree. The error is in units of size * norm * eps; {THRESHOLD:g} fails.")
