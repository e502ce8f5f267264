"""Benchmarks for asv, one module per topic. N is the number of modes, R the rank and q the size of a mode."""
