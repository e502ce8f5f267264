"""Tensor network diagrams in the paper's notation, as SVG.

A tensor is a disc and an index a line with its size; indices of size 1 are left out. A half-filled disc is orthogonal:
with its conjugate, over all indices but the one on its filled side, it gives the identity.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from html import escape

import numpy as np
from numpy.typing import NDArray

MAX_TENSORS = 200
_ENDS = 7  # a long train shows this many cores at each end
_UNIT, _RADIUS, _MARGIN = 56, 11, 24  # pixels
_LEG = 0.62  # the length of a free index, in bonds
_INK, _OUTER, _INNER = "#222", "#2e8b57", "#3a6fc4"

Names = Sequence[Hashable]


@dataclass(frozen=True)
class Diagram:
    """A picture that a notebook shows by itself. `svg` is its text, ready to write to a file."""

    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


def _is_orthogonal(tensor: NDArray, axis: int) -> bool:
    rank = tensor.shape[axis]
    if rank * rank > tensor.size or abs(tensor).max() > 1 + 1e-6:
        return False
    rows = np.moveaxis(tensor, axis, 0).reshape(rank, -1)
    return bool(abs(rows @ rows.conj().T - np.eye(rank)).max() < 1e-6)


class _Canvas:
    """Places are complex numbers in units of one bond, with the imaginary part pointing down."""

    def __init__(self) -> None:
        self.places: list[complex] = []
        self.layers: tuple[list[str], list[str]] = [], []

    def _xy(self, place: complex, suffix: str = "", prefix: str = "") -> str:
        self.places.append(place)
        return f'{prefix}x{suffix}="{_UNIT * place.real:.1f}" {prefix}y{suffix}="{_UNIT * place.imag:.1f}"'

    def text(self, place: complex, text: str) -> None:
        self.layers[1].append(f'<text {self._xy(place)} dy="0.35em" fill="{_INK}">{escape(text)}</text>')

    def line(self, start: complex, end: complex, size: int | None = None, along: float = 0.5) -> None:
        self.layers[0].append(f'<line {self._xy(start, "1")} {self._xy(end, "2")} stroke="{_INK}"/>')
        if size is not None:
            side = (end - start) / (abs(end - start) or 1) * 1j
            side = side if side.real - side.imag > 0 else -side
            offset = (8 + 3 * (len(str(size)) - 1) * abs(side.real)) / _UNIT
            self.text(start + along * (end - start) + offset * side, str(size))

    def disc(self, place: complex, colour: str, facing: complex | None = None, radius: float = _RADIUS) -> None:
        fill = colour if facing is None else "white"
        self.layers[1].append(f'<circle {self._xy(place, prefix="c")} r="{radius}" fill="{fill}" stroke="{_INK}"/>')
        if facing is not None:
            a, b = (_UNIT * place + turn * radius * facing / abs(facing) for turn in (-1j, 1j))
            arc = f"M{a.real:.1f} {a.imag:.1f}A{radius} {radius} 0 0 1 {b.real:.1f} {b.imag:.1f}Z"
            self.layers[1].append(f'<path class="orthogonal" d="{arc}" fill="{colour}" stroke="{_INK}"/>')

    def finished(self, title: str) -> Diagram:
        points = _UNIT * np.array(self.places)
        left, top = points.real.min() - _MARGIN, points.imag.min() - _MARGIN
        width, height = np.ptp(points.real) + 2 * _MARGIN, np.ptp(points.imag) + 2 * _MARGIN
        head = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:.0f} {top:.0f} {width:.0f} {height:.0f}" '
            f'width="{width:.0f}" height="{height:.0f}" font-family="sans-serif" font-size="11" text-anchor="middle">'
            f"<title>{escape(title)}</title>"
            f'<rect x="{left:.0f}" y="{top:.0f}" width="100%" height="100%" fill="white"/>'
        )
        return Diagram("\n".join([head, *self.layers[0], *self.layers[1], "</svg>\n"]))


def train_diagram(cores: Sequence[NDArray], title: str) -> Diagram:
    """Cores in a row, with the first mode down and a second one up. An identity matrix is a bare line."""
    canvas, long = _Canvas(), len(cores) > 2 * _ENDS + 2
    for place, core in enumerate([*cores[:_ENDS], None, *cores[-_ENDS:]] if long else cores):
        if core is None:
            canvas.text(place, "⋯")
            canvas.text(place + 0.3j, f"{len(cores) - 2 * _ENDS} more")
            continue
        left, *modes, right = core.shape
        if right > 1:
            canvas.line(place, place + (0.8 if long and place == _ENDS - 1 else 1), right)
        if left > 1 and long and place == _ENDS + 1:
            canvas.line(place - 0.8, place, left)
        for size, direction in zip(modes, (1j, -1j)):
            if size > 1:
                canvas.line(place, place + _LEG * direction, size, 0.75)
        is_square = core.shape == (1, modes[0], modes[0], 1) and core.size > 1
        if not (is_square and np.array_equal(core[0, ..., 0], np.eye(modes[0]))):
            # In a frame, the bond next to the gap has become a column mode.
            sides = [(-1, 1), (0, -1), *([(2, -1j)] if len(modes) == 2 else [])]
            sides.sort(key=lambda side: -core.shape[side[0]])
            facing = next((way for axis, way in sides if core.shape[axis] > 1 and _is_orthogonal(core, axis)), None)
            canvas.disc(place, _OUTER, facing)
    return canvas.finished(title)


def _layout(count: int, edges: list[tuple[int, int]]) -> NDArray:
    """Places whose distances come near those in the graph: classical scaling, then stress majorisation."""
    from scipy.sparse.csgraph import shortest_path

    lengths = np.zeros((count, count))
    for a, b in edges:
        lengths[a, b] = 1
    wanted = shortest_path(lengths, directed=False)
    wanted[np.isinf(wanted)] = wanted[np.isfinite(wanted)].max() + 1
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-centring @ wanted**2 @ centring / 2)
    leading = (vectors * np.sqrt(abs(values)))[:, ::-1][:, :2]
    places = leading @ np.array([1, 1j])[:count] + 0.05 * np.exp(2.4j * np.arange(count))
    weights = 1 / (wanted**2 + np.eye(count)) - np.eye(count)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    for _ in range(150):
        places = inverse @ (weights * wanted * np.sign(places[:, None] - places)).sum(axis=1)
    slants = np.array([places[a] - places[b] for a, b in edges])
    return 1.2 * places * np.exp(-0.25j * np.angle(np.sum(slants**4)))  # as many bonds level or upright as can be


def _widest_gap(directions: list[complex]) -> complex:
    """The direction furthest from all of these; among near equals, the lowest."""
    choices = np.exp(2j * np.pi * np.arange(48) / 48)
    gaps = abs(np.angle(choices[:, None] / np.array(directions or [-1j]))).min(axis=1)
    return choices[np.argmax(gaps + 0.1 * choices.imag)]


def network_diagram(
    tensors: Sequence[NDArray], indices: Sequence[Names], output: Names, title: str, places: Sequence[complex] = ()
) -> Diagram:
    """Tensors with a mode are green, and internal ones blue. A dot joins an index that has several ends."""
    if len(tensors) > MAX_TENSORS:
        raise ValueError(f"a diagram shows at most {MAX_TENSORS} tensors, not {len(tensors)}")
    ends, sizes = defaultdict(list), {}
    for k, (tensor, names) in enumerate(zip(tensors, indices)):
        for name, size in zip(names, tensor.shape):
            if size > 1:
                ends[name].append(k)
                sizes[name] = size
    count, bonds, legs, far = len(tensors), defaultdict(list), [], {}
    for name, owners in ends.items():
        is_plain = len(set(owners)) == len(owners) == (1 if name in output else 2)
        hub, count = (owners[0], count) if is_plain else (count, count + 1)
        legs += [(hub, sizes[name])] if name in output else []
        for owner in owners[is_plain:]:
            bonds[hub, owner].append(sizes[name])
            far[hub, name], far[owner, name] = owner, hub
    at = places if len(places) == count else _layout(count, list(bonds))
    canvas, taken = _Canvas(), defaultdict(list)
    for (a, b), parallel in bonds.items():
        canvas.line(at[a], at[b], math.prod(parallel))
        taken[a].append(at[b] - at[a])
        taken[b].append(at[a] - at[b])
    for k, size in legs:
        taken[k].append(_widest_gap(taken[k]))
        canvas.line(at[k], at[k] + _LEG * taken[k][-1], size, 0.75)
    for k, (tensor, names) in enumerate(zip(tensors, indices)):
        inner = [(axis, name) for axis, name in enumerate(names) if name in ends and name not in output]
        facing = next((at[far[k, name]] - at[k] for axis, name in inner if _is_orthogonal(tensor, axis)), None)
        canvas.disc(at[k], _OUTER if set(names) & set(output) else _INNER, facing)
    for k in range(len(tensors), count):
        canvas.disc(at[k], _INK, radius=2)
    return canvas.finished(title)
