"""The TT types and algorithms: check the input, pick a route, call kernels."""
