"""Total-variation denoising in linear time, by dynamic programming (Johnson, 2013)."""

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.jit import kernel


@kernel
def total_variation(z: NDArray, weight: float) -> NDArray:
    """The minimiser of ||v - z||^2 / 2 + weight * sum |v[i] - v[i - 1]|.

    The least cost of the entries so far, given the last one, has a piecewise linear derivative. Its knots are kept in a
    queue, each with the change of slope there. Passing on to the next entry clips the derivative at ±weight.
    """
    n = len(z)
    knots, slopes, lower, upper = np.empty(2 * n + 2), np.empty(2 * n + 2), np.empty(n), np.empty(n)
    first = last = n + 1
    for i in range(n):
        clipped, level = weight * (i > 0), weight * (i < n - 1)
        a, b = 1.0, -z[i] - clipped
        while first < last and a * knots[first] + b < -level:
            a, b, first = a + slopes[first], b - slopes[first] * knots[first], first + 1
        c, d = 1.0, -z[i] + clipped
        while first < last and c * knots[last - 1] + d > level:
            c, d, last = c - slopes[last - 1], d + slopes[last - 1] * knots[last - 1], last - 1
        lower[i], upper[i] = (-level - b) / a, (level - d) / c
        first, last = first - 1, last + 1
        knots[first], slopes[first], knots[last - 1], slopes[last - 1] = lower[i], a, upper[i], -c
    for i in range(n - 2, -1, -1):
        lower[i] = min(max(lower[i + 1], lower[i]), upper[i])
    return lower
