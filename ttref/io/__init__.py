"""Files: `save` and `load` for trains, `read_array` and `write_array` for dense data."""

from ttref.io.arrays import read_array, write_array
from ttref.io.trains import load, save

__all__ = ["load", "read_array", "save", "write_array"]
