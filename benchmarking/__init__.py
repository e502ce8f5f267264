"""Tools around the benchmarks in asv_benchmarks/. Run them in a clone: `python -m benchmarking --help`."""
