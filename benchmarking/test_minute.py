"""Each benchmark outside the scaling sweeps, at its first parameters, for pytest-benchmark."""

import inspect
import pkgutil
from importlib import import_module

import pytest

import asv_benchmarks
from asv_benchmarks.common import Timed

MODULES = [import_module(f"asv_benchmarks.{found.name}") for found in pkgutil.iter_modules(asv_benchmarks.__path__)]
KINDS = {
    f"{module.__name__.partition('.')[2]}.{name}": kind
    for module in MODULES
    for name, kind in inspect.getmembers(module, inspect.isclass)
    if issubclass(kind, Timed) and kind.__module__ == module.__name__ and not inspect.isabstract(kind)
}


@pytest.mark.benchmark(max_time=0.2, min_rounds=2)
@pytest.mark.parametrize("name", [name for name in KINDS if not name.startswith("scaling.")])
def test_time(benchmark, name):
    job = KINDS[name]()
    job.setup(*(values[0] for values in job.params))
    benchmark(job.call)
