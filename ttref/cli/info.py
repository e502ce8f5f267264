"""`ttref info`: describe a file."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

KeyOption = Annotated[str | None, typer.Option(help="Which of the file's arrays, or which frame of an image.")]


def info(
    file: Annotated[Path, typer.Argument(help="A saved train, or any file that `compress` reads.")],
    key: KeyOption = None,
) -> None:
    """Describe a saved train or a data file."""
    from ttref.io.arrays import read_with_origin
    from ttref.io.trains import is_saved_train, load, load_with_origin

    if key is None and (is_saved_train(file) or file.suffix.lower() == ".sdv"):
        x, origin = load_with_origin(file) if is_saved_train(file) else (load(file), None)
        facts = {"kind": type(x).__name__, **train_facts(x)}
    else:
        array, origin = read_with_origin(file, key, most=2**26)
        facts = {"kind": "dense array", "shape": str(array.shape), "entries": f"{array.size:,}"}
        if array.dtype.kind in "biuf":
            facts["range"] = f"{array.min()} to {array.max()}"
    if origin is not None:
        facts["samples"] = origin.sample_type
        facts["samples"] += f" at {origin.sample_rate} Hz" if origin.sample_rate else ""
        facts["samples"] += f" in {origin.frames} frames" if origin.frames > 1 else ""
    print_facts({"file": f"{file} ({file.stat().st_size:,} bytes)", **facts})


def train_facts(x: Any) -> dict[str, str]:
    """Shape, ranks, storage, compression ratio and error of a train or a quantized array."""
    from decimal import Decimal  # a train may have more entries than a float can count

    train = getattr(x, "train", x)
    entries = Decimal(math.prod(x.shape))
    ratio = entries / train.storage
    return {
        "shape": str(x.shape),
        "modes": " ".join("x".join(map(str, core.shape[1:-1])) for core in train.cores),
        "ranks": " ".join(map(str, train.ranks)),
        "storage": f"{train.storage:,} {train.dtype} numbers for {entries:,.15g} entries",
        "ratio": f"{ratio:.2f}" if ratio < 10**9 else f"{ratio:.2e}",
        "error": f"{x.error:.4g}",
    }


def print_facts(facts: dict[str, str]) -> None:
    """One aligned line for each fact."""
    for name, value in facts.items():
        typer.echo(f"{name:<9}{value}")
