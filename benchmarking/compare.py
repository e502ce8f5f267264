"""Several adapters on the same work, one after another."""

import math
import os
import timeit
from multiprocessing import TimeoutError, get_context
from typing import Annotated

import typer
from threadpoolctl import threadpool_limits

from asv_benchmarks.operations import OPERATIONS, RTOL
from asv_benchmarks.scaling import adapter_call
from ttref.verify import load_adapter

SOLVERS = ("cross", "solve", "lstsq", "eigsh", "svds")


def _sizes(name: str) -> list[tuple[int, int, int]]:
    """A small and a large (N, R, q)."""
    if "dense" in name:
        return [(6, 8, 4), (11, 32, 4)]
    return [(8, 4, 4), (16, 16, 8)] if name in SOLVERS else [(30, 8, 2), (20, 32 if name == "matmat" else 96, 5)]


def best_seconds(adapter: str, name: str, size: tuple[int, int, int]) -> float | str:
    """The best time with one BLAS thread and with all; or why there is none."""
    os.environ["TTREF_ADAPTER"] = adapter
    try:
        call, error = adapter_call(name, *size), OPERATIONS[name].error
        answer = call()
        if error is not None and not error(answer, *call.args) <= 10 * RTOL:
            return "wrong"
        times = []
        for threads in (1, None):
            with threadpool_limits(threads):
                times += timeit.repeat(call, number=1, repeat=min(math.ceil(0.2 / timeit.timeit(call, number=1)), 500))
    except NotImplementedError:
        return ""
    except Exception:
        return "fails"
    return min(times)


def _column(adapter: str, rows: list[tuple[str, tuple[int, int, int]]], timeout: float) -> list[float | str]:
    """Each adapter has its own process, so that one's threads cannot slow another, and a hang can be ended."""
    column: list[float | str] = []
    while len(column) < len(rows):
        with get_context("spawn").Pool(1) as pool:
            try:
                for row in rows[len(column) :]:
                    column.append(pool.apply_async(best_seconds, (adapter, *row)).get(timeout))
            except TimeoutError:
                column.append("hangs")
    return column


def compare(
    adapters: Annotated[list[str], typer.Argument(help="Known libraries or adapter files. The lead is the first's.")],
    only: Annotated[list[str] | None, typer.Option(help="An adapter function to time; may be repeated.")] = None,
    timeout: Annotated[float, typer.Option(help="Seconds for one adapter on one row.")] = 120,
) -> None:
    """Print a Markdown table of milliseconds. A time counts only if the answer is accurate."""
    if unknown := set(only or ()) - set(OPERATIONS):
        raise typer.BadParameter(f"{', '.join(unknown)} is not among {', '.join(OPERATIONS)}")
    try:
        list(map(load_adapter, adapters))
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    rows = [(name, size) for name in only or OPERATIONS for size in _sizes(name)]
    typer.echo(f"| Operation | N, R, q | {' | '.join(adapters)} | Lead |\n{'|---' * (len(adapters) + 3)}|")
    for (name, size), first, *others in zip(rows, *(_column(adapter, rows, timeout) for adapter in adapters)):
        times = [time for time in others if isinstance(time, float)]
        lead = f"{min(times) / first:.1f}" if times and isinstance(first, float) else ""
        cells = [f"{float(f'{1e3 * time:.3g}'):g}" if isinstance(time, float) else time for time in (first, *others)]
        typer.echo(f"| {name} | {str(size)[1:-1]} | {' | '.join(cells)} | {lead} |")
