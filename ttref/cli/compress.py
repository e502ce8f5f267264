"""`ttref compress`: a data file to a quantized tensor train."""

import re
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Annotated

import typer

from ttref.cli.info import KeyOption, print_facts, train_facts
from ttref.cli.outputs import check_outputs
from ttref.fast.progress import progress_bar

_PLOT_SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")


def compress(
    file: Annotated[Path, typer.Argument(help="A .npy, .npz, .mat, .wav or image file.")],
    rtol: Annotated[float | None, typer.Option(help="Largest relative Frobenius error, such as 0.05.")] = None,
    max_rank: Annotated[int | None, typer.Option(min=1, help="Largest rank; it overrides --rtol.")] = None,
    q: Annotated[int, typer.Option("-q", min=2, help="The base of the digits.")] = 2,
    key: KeyOption = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Save the result to this .npz file.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw ranks, error and storage to this .png, .pdf or .svg.")] = None,
    max_memory: Annotated[float, typer.Option(min=0.001, max=1e6, help="GiB to use for a large .npy file.")] = 1.0,
) -> None:
    """Compress a file to a quantized tensor train; report ranks, ratio and measured error."""
    from ttref.fast.quantization import quantize, relative_error
    from ttref.fast.stored import as_stored
    from ttref.io.arrays import read_with_origin
    from ttref.io.files import FileError, writing
    from ttref.io.trains import save

    if rtol is None and max_rank is None:
        raise ValueError("give --rtol (0.05 allows 5% error; 0 is exact) or --max-rank")
    if rtol is not None and not 0 <= rtol < 1:
        raise ValueError(f"--rtol is a fraction from 0 to below 1 (0.05 allows 5% error), not {rtol:g}")
    check_outputs(file, output, plot)
    if output is not None and output.suffix.lower() != ".npz":
        raise FileError(output, "a train is saved as .npz; `ttref expand` then writes the other formats")
    if plot is not None and plot.suffix.lower() not in _PLOT_SUFFIXES:
        raise FileError(plot, f"--plot must end in one of {', '.join(_PLOT_SUFFIXES)}")

    with progress_bar(f"reading {file.name}", total=3 if plot is None else 4) as advance:
        memory = int(max_memory * 2**30)
        array, origin = read_with_origin(file, key, most=memory // 64)
        in_blocks = as_stored(array, memory) is not None
        advance("compressing")
        try:
            result = quantize(array, q, rtol=rtol or None, max_rank=max_rank, max_memory=memory)
        except ValueError as error:  # a mapped file's values are first seen here
            raise FileError(
                file, re.sub(r"rtol|max_\w+", lambda name: f"--{name[0]}".replace("_", "-"), str(error))
            ) from error
        advance("measuring the error")
        if not in_blocks:
            result = replace(result, error=relative_error(result.to_dense(), array))
        picture = BytesIO()  # drawn before anything is written, so that a failure leaves no files
        if plot is not None:
            from ttref.plot import compression

            advance("drawing")
            figure = compression(None if in_blocks else array, result, title=file.name, image=origin.frames == 1)
            figure.savefig(picture, format=plot.suffix[1:].lower())
        if output is not None:
            save(output, result, origin=origin)
        if plot is not None:
            with writing(plot) as target:
                target.write(picture.getvalue())

    facts = {"file": f"{file} ({file.stat().st_size:,} bytes, {origin.sample_type})", **train_facts(result)}
    facts["error"] += " (relative Frobenius)" if in_blocks else " (measured, relative Frobenius)"
    if rtol is not None and result.error > rtol and max(result.train.ranks) == max_rank:
        facts["note"] = f"--max-rank {max_rank} keeps the error above --rtol {rtol:g}"
    elif result.train.storage >= array.size:
        facts["note"] = "the train holds more numbers than the array; try a larger --rtol"
    facts["saved"] = "nothing; -o OUT.npz saves it" if output is None else f"{output} ({output.stat().st_size:,} bytes)"
    print_facts(facts | ({} if plot is None else {"plot": str(plot)}))
