"""`ttref expand`: a saved train back to a dense file."""

from pathlib import Path
from typing import Annotated

import typer

from ttref.cli.outputs import check_outputs
from ttref.fast.progress import progress_bar


def expand(
    file: Annotated[Path, typer.Argument(help="A file written by `ttref compress` or `ttref.save`.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .npy, .npz, .mat, .wav or image file to write.")],
) -> None:
    """Restore a compressed file to its original shape. A .npy file is written in blocks, and may exceed memory."""
    from ttref.fast.quantization import Quantized
    from ttref.fast.trains import TT
    from ttref.io.arrays import write_array, write_slabs
    from ttref.io.trains import load_with_origin

    check_outputs(file, output)
    with progress_bar(f"reading {file.name}", total=2) as advance:
        x, origin = load_with_origin(file)
        advance(f"writing {output.name}")
        x = Quantized(x, x.shape, tuple(range(x.ndim))) if isinstance(x, TT) else x
        if isinstance(x, Quantized) and output.suffix.lower() == ".npy":
            shape = x.shape
            write_slabs(output, shape, x.train.dtype, x.slabs())
        else:
            array = x.to_dense()
            shape = array.shape
            write_array(output, array, origin)
    typer.echo(f"wrote {output}, shape {shape}")
