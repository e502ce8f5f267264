"""The check that commands make on their output paths before they start work."""

from pathlib import Path


def check_outputs(source: Path, *outputs: Path | None) -> None:
    """Refuse outputs that cannot be written, or that would replace the input or each other."""
    from ttref.io.files import FileError, check_destination

    taken = {source: "the input"}
    for output in filter(None, outputs):
        check_destination(output)
        for other, role in taken.items():
            if output.resolve() == other.resolve() or (output.exists() and other.exists() and output.samefile(other)):
                raise FileError(output, f"is also {role}; choose another name")
        taken[output] = "another output"
