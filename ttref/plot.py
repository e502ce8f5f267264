"""Pictures of trains, compression and convergence. Nothing here opens a window or changes matplotlib's settings."""

import math
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ttref.fast.quantization import Quantized, relative_error
from ttref.fast.results import Result
from ttref.fast.trains import TT, Train

_EPS = float(np.finfo(float).eps)
_COARSEST = 0.5
_CURVE_POINTS = 6


def ranks(x: Train | Quantized, axes: Axes | None = None) -> Axes:
    """Draw the rank of each bond under the largest that the modes allow, on `axes` or in a new figure.

    >>> ttref.plot.ranks(ttref.gallery.random([2] * 10, 8)).figure.savefig("ranks.png")
    """
    train = x.train if isinstance(x, Quantized) else x
    axes = axes or Figure(layout="constrained").subplots()
    bits = np.cumsum([0, *(np.log2(core[0, ..., 0].size) for core in train.cores)])
    top = 1.15 * max(train.ranks) + 0.5
    # Cut off far above the picture: the full rank of a long train is beyond float64.
    full = np.exp2(np.minimum(np.minimum(bits, bits[-1] - bits), np.log2(top) + 20))
    axes.plot(full, ":", color="grey", label="full rank")
    axes.plot(train.ranks, "o-", markersize=4, label="rank")
    axes.set(title="Ranks along the train", xlabel="bond", ylabel="rank", ylim=(0, top))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return axes


def convergence(result: Result, axes: Axes | None = None) -> Axes:
    """Draw a solver's residual and largest rank after each sweep, on `axes` or in a new figure.

    >>> ttref.plot.convergence(ttref.eigsh(ttref.gallery.ising(12))).figure.savefig("sweeps.png")
    """
    axes = axes or Figure(layout="constrained").subplots()
    numbers, measured = (
        [sweep.number for sweep in result.history],
        [sweep for sweep in result.history if sweep.measured],
    )
    axes.semilogy(numbers, [sweep.residual for sweep in result.history], ".-", label="estimated")
    axes.plot([sweep.number for sweep in measured], [sweep.residual for sweep in measured], "o", label="measured")
    axes.set(title="Convergence", xlabel="sweep", ylabel="relative residual")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    right = axes.twinx()
    right.plot(numbers, [sweep.rank for sweep in result.history], ":", color="grey", label="largest rank")
    right.set(ylabel="largest rank", ylim=(0, None))
    axes.legend(handles=[*axes.lines, *right.lines], loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=3)
    return axes


def error_against_storage(array: np.ndarray, result: Quantized, axes: Axes | None = None) -> Axes:
    """Draw `result` on the curve of measured error against numbers stored, on `axes` or in a new figure.

    The curve costs one finer TT-SVD of `array` and six roundings of the result.

    >>> array = 1 / (1 + np.indices([8] * 4).sum(axis=0))
    >>> ttref.plot.error_against_storage(array, ttref.quantize(array, rtol=1e-3)).figure.savefig("error.png")
    """
    axes = axes or Figure(layout="constrained").subplots()
    error = max(result.error, _EPS)  # an exact result still needs a place on a logarithmic axis
    trains = [TT.from_dense(result.fold(array), rtol=min(error / 2, _COARSEST)), result.train]
    if error < _COARSEST:
        trains += [result.train.round(rtol=rtol) for rtol in np.geomspace(error, _COARSEST, _CURVE_POINTS + 1)[1:]]
    errors = [max(relative_error(replace(result, train=train).to_dense(), array), _EPS) for train in trains]
    axes.loglog([train.storage for train in trains], errors, ".-", label="other tolerances")
    axes.loglog([result.train.storage], [error], "o", markersize=9, label="this result")
    axes.axvline(array.size, linestyle=":", color="grey", label="dense array")
    axes.set(title="Error against storage", xlabel="numbers stored", ylabel="relative error")
    axes.legend(loc="lower left")
    return axes


def compression(array: np.ndarray | None, result: Quantized, *, title: str = "", image: bool = False) -> Figure:
    """A figure of `ranks` and `error_against_storage`; with `image`, the original and the result above them.

    With no `array`, as when it is larger than memory, it shows the ranks alone.

    >>> array = 1 / (1 + np.indices([64, 64]).sum(axis=0))
    >>> ttref.plot.compression(array, ttref.quantize(array, rtol=1e-3), image=True).savefig("both.png")
    """
    figure = Figure(figsize=(11, 8 if image else 4.2), layout="constrained")
    summary = f"ratio {math.prod(result.shape) / result.train.storage:,.2f}, error {result.error:.3g}"
    figure.suptitle(f"{title}: {summary}" if title else summary, parse_math=False, usetex=False)
    if array is None:
        ranks(result, figure.subplots())
        return figure
    panels = figure.subplots(2 if image else 1, 2, squeeze=False)
    if image:
        _show(panels[0, 0], array, array, f"Original: {array.size:,} numbers")
        _show(panels[0, 1], result.to_dense(), array, f"Result: {result.train.storage:,} numbers")
    ranks(result, panels[-1, 0])
    error_against_storage(array, result, panels[-1, 1])
    return figure


def _show(axes: Axes, pixels: np.ndarray, original: np.ndarray, title: str) -> None:
    """Show `pixels` on the brightness scale of `original`."""
    if pixels.dtype.kind == "c" or not (pixels.ndim == 2 or pixels.shape[2:] in ((2,), (3,), (4,))):
        raise ValueError(f"image=True needs real grey or colour pixels, not {pixels.dtype} of shape {pixels.shape}")
    low, high = (0.0, 255.0) if original.dtype == np.uint8 else (float(original.min()), float(original.max()))
    levels = np.clip((pixels - low) / (high - low or 1), 0, 1)
    if pixels.shape[2:] == (2,):
        levels = levels[..., [0, 0, 0, 1]]  # grey and alpha
    axes.imshow(levels, cmap="gray", vmin=0, vmax=1)
    axes.set_title(title)
    axes.set_axis_off()
