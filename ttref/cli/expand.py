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
    """Restore a compressed file to its original shape."""
    from ttref.io.arrays import write_array
    from ttref.io.trains import load_with_origin

    check_outputs(file, output)
    with progress_bar(f"reading {file.name}", total=3) as advance:
        x, origin = load_with_origin(file)
        advance("expanding")
        array = x.to_dense()
        advance(f"writing {output.name}")
        write_array(output, array, origin)
    typer.echo(f"wrote {output}, shape {array.shape}")
