"""What a new interpreter pays before its first answer, once the kernels are in Numba's cache."""

import subprocess
import sys

FIRST_ROUND = "import numpy, ttref; ttref.TT([numpy.ones((1, 2, 2)), numpy.ones((2, 2, 1))]).round()"


class Startup:
    def setup(self):
        subprocess.run([sys.executable, "-c", FIRST_ROUND], check=True)  # fills the cache

    def timeraw_import(self):
        return "import ttref"

    def timeraw_first_round(self):
        return FIRST_ROUND

    def timeraw_dependencies(self):
        """The floor under the first call."""
        return "import numba, scipy.linalg"
