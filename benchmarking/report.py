"""asv's results as log-log plots, and a table of fitted exponents beside those of theory."""

import itertools
import json
from pathlib import Path
from typing import Annotated, NamedTuple

import matplotlib
import numpy as np
import typer
from matplotlib.figure import Figure
from numpy.typing import NDArray

from asv_benchmarks import scaling

ALLOWANCE = 0.4  # a timing off by a third at each end of a fourfold range, or data falling out of cache
_FITTED = 3  # the largest values; at the smallest, the cost of a call hides the rest
_HEAD = """# Scaling

`python -m benchmarking report` wrote this page from asv's times on {cpu} with {cores} cores. Each operation is timed
through the adapter interface at N = {N}, R = {R} and q = {q} (N = 10 for dense input or output), with one of these
varied. An exponent is fitted to the three largest values, and may exceed theory, shown in brackets, by {allowance}.
"Overtakes at" is the first size measured, in entries or rows, from which rank 8 beats the same job on full arrays.
"""

Results = dict[str, dict[tuple[str, ...], float]]


class Curve(NamedTuple):
    operation: str
    variable: str
    values: NDArray
    seconds: NDArray
    theory: float

    @property
    def exponent(self) -> float:
        return float(np.polyfit(np.log(self.values[-_FITTED:]), np.log(self.seconds[-_FITTED:]), 1)[0])

    @property
    def is_too_steep(self) -> bool:
        return self.exponent > self.theory + ALLOWANCE


def read(path: Path) -> tuple[Results, dict[str, str]]:
    """Each benchmark's numbers by parameters, and the machine. In a folder, the newest results file is read."""
    files = [file for file in path.rglob("*.json") if file.stem not in ("machine", "benchmarks")] or [path]
    if not (newest := max(files, key=lambda file: file.exists() and file.stat().st_mtime)).is_file():
        raise typer.BadParameter(f"{path} holds no results; run `asv run --bench ^scaling` first")
    saved, results = json.loads(newest.read_text("utf-8")), {}
    for name, row in saved["results"].items():
        fields = dict(zip(saved["result_columns"], row))
        pairs = zip(itertools.product(*fields["params"]), fields["result"] or ())
        results[name] = {tuple(p.strip("'") for p in key): value for key, value in pairs if value and value == value}
    return results, saved["params"]


def curves(results: Results) -> list[Curve]:
    found = []
    for title, kind in vars(scaling).items():
        times = results.get(f"scaling.{title}.time_call", {})
        if getattr(kind, "exponent", None) and len(times) >= _FITTED:
            values, seconds = np.array([(float(value), time) for (value,), time in times.items()]).T
            operation, _, variable = title.partition("_in_")
            found.append(Curve(operation, variable, values, seconds, kind.exponent))
    return found


def _overtakes(results: Results, operation: str) -> str:
    times = results.get(f"scaling.{operation}_against_dense.time_call", {})
    sizes = [size for side, size in times if side == "dense" and ("train", size) in times]
    winning = list(itertools.takewhile(lambda size: times["train", size] < times["dense", size], reversed(sizes)))
    return f"{int(winning[-1]):,}" if winning else f"above {int(sizes[-1]):,}" if sizes else ""


def _table(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def _exponents(results: Results, found: list[Curve]) -> str:
    rows, variables = [], list(dict.fromkeys(curve.variable for curve in sorted(found, key=lambda c: c.variable)))
    threads = results.get("scaling.Threads.time_call", {})
    for operation, group in itertools.groupby(found, lambda curve: curve.operation):
        cells = {c.variable: f"{c.exponent:.2f} ({c.theory}){' **too steep**' * c.is_too_steep}" for c in group}
        one, every = (threads.get((operation, count)) for count in ("one", "all"))
        gain = f"{one / every:.1f}" if one and every else ""
        rows.append([operation, *(cells.get(name, "") for name in variables), _overtakes(results, operation), gain])
    return _table(["Operation", *variables, "Overtakes at", "Gain from threads"], rows)


def _fineness(results: Results) -> list[str]:
    times, sizes = (results.get(f"scaling.Fineness.{name}", {}) for name in ("time_call", "track_storage"))
    rows = [[q, f"{1e3 * time:.0f}", f"{sizes[q,]:,}"] for (q,), time in times.items() if (q,) in sizes]
    text = "## How finely to quantise\n\nA chirp of 2²⁴ samples, within 1e-6."
    return [text, _table(["q", "Milliseconds", "Numbers stored"], rows)] if rows else []


def _plot(found: list[Curve], results: Results, path: Path) -> None:
    figure = Figure(figsize=(11, 8), layout="constrained")
    panels = dict(zip(("N", "R", "q", "size"), figure.subplots(2, 2).ravel()))
    operations = list(dict.fromkeys(curve.operation for curve in found))
    styles = {name: {"color": f"C{k}", "marker": "os"[k // 10], "markersize": 4} for k, name in enumerate(operations)}
    for curve in (curve for curve in found if curve.variable != "size"):
        panels[curve.variable].loglog(curve.values, curve.seconds, **styles[curve.operation])
    for name, style in styles.items():
        times = results.get(f"scaling.{name}_against_dense.time_call", {})
        sizes = [size for side, size in times if side == "dense" and ("train", size) in times]
        ratios = [times["dense", size] / times["train", size] for size in sizes]
        panels["size"].plot(list(map(int, sizes)), ratios, label=name, **style)
    for variable, title in (("N", "order N"), ("R", "rank R"), ("q", "mode size q"), ("size", "entries or rows")):
        panels[variable].set_xscale("log", base=2)
        panels[variable].set(xlabel=title, ylabel="dense time over train time" if variable == "size" else "seconds")
    panels["size"].axhline(1, color="grey", linestyle=":")
    panels["size"].set_yscale("log")
    figure.legend(loc="outside right center")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "ttref"}):
        figure.savefig(path, metadata={"Date": None})


def report(
    results: Annotated[Path, typer.Argument(help="A results file of asv, or a folder of them.")] = Path(".asv/results"),
    output: Annotated[Path, typer.Option("-o", help="The folder for scaling.md and scaling.svg.")] = Path(".asv"),
) -> None:
    """Fit, tabulate and plot the scaling benchmarks. Exits 1 if an exponent exceeds theory beyond noise."""
    numbers, machine = read(results)
    if not (found := curves(numbers)):
        raise typer.BadParameter(f"{results} has no scaling results; run `asv run --bench ^scaling` first")
    output.mkdir(parents=True, exist_ok=True)
    _plot(found, numbers, output / "scaling.svg")
    head = _HEAD.format(cpu=machine.get("cpu"), cores=machine.get("num_cpu"), allowance=ALLOWANCE, **scaling.BASE)
    table, picture = (
        _exponents(numbers, found),
        "![Time against N, R and q, and the gain over dense arrays](scaling.svg)",
    )
    (output / "scaling.md").write_text("\n\n".join([head.strip(), table, picture, *_fineness(numbers)]) + "\n", "utf-8")
    typer.echo(f"{table}\nwrote {output / 'scaling.md'} and {output / 'scaling.svg'}")
    raise typer.Exit(any(curve.is_too_steep for curve in found))
