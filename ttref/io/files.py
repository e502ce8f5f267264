"""What every reader and writer shares: errors that name the file, and writes that are all or nothing."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

PathLike = str | os.PathLike[str]


class FileError(ValueError):
    """A file that cannot be used. The message starts with its name."""

    def __init__(self, path: PathLike, cause: str) -> None:
        super().__init__(path, cause)

    def __str__(self) -> str:
        return "{}: {}".format(*self.args)


@contextmanager
def reading(path: PathLike, what: str) -> Iterator[BinaryIO]:
    """Open `path`, and report whatever a decoder raises on it as a `FileError`."""
    with open(path, "rb") as file:
        if not file.peek(1):
            raise FileError(path, "the file is empty")
        try:
            yield file
        except FileError:
            raise
        except Exception as error:  # on damaged bytes, decoders raise nearly every type there is
            raise FileError(path, f"cannot be read as {what}: {error}") from error


def check_destination(path: PathLike) -> None:
    """Refuse a path that cannot become a regular file, or that is write-protected."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileError(path, f"the folder {target.parent} does not exist")
    if target.exists() and not target.is_file():
        raise FileError(path, "exists and is not a regular file")
    if not all(os.access(place, os.W_OK) for place in (target.parent, target) if place.exists()):
        raise FileError(path, "no permission to write")


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a scratch file that takes the place of `path` only once it is complete."""
    check_destination(path)
    target = Path(path).resolve()
    # Not tempfile: its files are private to their owner, whatever the umask.
    scratch = target.with_name(f".ttref-{uuid.uuid4().hex}.part")
    try:
        with open(scratch, "x+b") as file:
            if target.exists():
                shutil.copymode(target, scratch)
            yield file
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error
    finally:
        scratch.unlink(missing_ok=True)
