"""One pass of the sweep engine: environments, moving the centre, truncation and enrichment.

A pass runs from the last core to the first; then everything is mirrored, so there is only one direction. The centre
is a block (K, R, I, R'). For enrichment, each bra has a few more rows than its train's frame: probes, a Gaussian sketch
of all that the frame lacks. So one product shows the residual inside the frame, and estimates it outside.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttref.fast import plain
from ttref.fast.environments import Layers, LocalOperator, Middle
from ttref.fast.packed import mirror
from ttref.kernels.reveal import NOISE
from ttref.kernels.subspace import new_directions, with_probes
from ttref.kernels.truncate import split

_FEW_PROBES = 4
_LOOSEST_CUT = 0.03


class Form(NamedTuple):
    """A stack between the frame of unknown number `bra` and that of number `ket`, or a given train."""

    bra: int
    layers: Layers
    ket: int | Sequence[NDArray]


class Solved(NamedTuple):
    """A local solution, as rows for each unknown; the residuals that it leaves; and the norm of those it began with."""

    blocks: list[NDArray]
    residuals: list[NDArray]
    incoming: float


Local = Sequence[Any]  # for each form its LocalOperator, or its vector if the ket is given


class LocalProblem(ABC):
    """What a solver tells the engine."""

    shapes: Sequence[Sequence[int]]  # of the unknowns
    forms: list[Form]
    scale = 1.0  # what the residual is relative to
    noise = 0.0  # the residual that rounding alone causes

    @abstractmethod
    def solve(self, local: Local, blocks: list[NDArray], tolerance: float) -> Solved:
        """Improve the blocks, and update `scale` and `noise`."""

    @abstractmethod
    def residuals(self, local: Local, blocks: list[NDArray]) -> list[NDArray]:
        """The residual rows for each unknown. The operators may have more rows than columns."""


class Unknown(NamedTuple):
    """A block (K, R, I, 1) at the right end, and the left-orthogonal cores before it."""

    cores: list[NDArray]
    block: NDArray

    def from_block(self) -> list[NDArray]:
        """The train read from its block end, so that K is its first left rank."""
        return [self.block[..., 0].swapaxes(1, 2), *mirror(self.cores)]


class Aim(NamedTuple):
    """What a pass is asked for: a relative residual, bounds on the ranks, and directions to keep beyond need."""

    level: float
    max_rank: int
    least_rank: int = 0
    spare_rank: int = 0
    floor: float = 0.0  # an absolute residual that is small enough too


@dataclass
class Pass:
    """What the local steps of one pass saw."""

    incoming: float = 0.0  # the relative residual that they started from
    outside: float = 0.0  # the one that the frames could not reach
    absolute: float = 0.0  # both together, not relative
    capped: bool = False
    needed: int = 0  # sums of squared ranks, after the cut and after enrichment
    stored: int = 0

    @property
    def estimate(self) -> float:
        return math.hypot(self.incoming, self.outside)


class Sweeper:
    """The unknown trains and their environments."""

    def __init__(
        self,
        problem: LocalProblem,
        unknowns: list[Unknown],
        method: str,
        rng: np.random.Generator,
        mirrored: bool = False,
    ) -> None:
        self.problem, self.unknowns, self.method, self.rng, self.mirrored = problem, unknowns, method, rng, mirrored
        self.dtype, self.order = unknowns[0].block.dtype, len(unknowns[0].cores) + 1
        self._middles: dict[tuple[int, int, int], Middle] = {}
        self._gains = np.zeros((len(unknowns), self.order + 1))  # residual for each unit cut away, at each bond
        bras = [self._with_random_probes(unknown.cores) for unknown in unknowns]
        self._lefts = [[self._one] for _ in problem.forms]
        for f, (form, lefts) in enumerate(zip(problem.forms, self._lefts)):
            for n in range(self.order - 1):
                ket = unknowns[form.ket].cores[n] if isinstance(form.ket, int) else self._given(form.ket, n)
                lefts.append(self._middle(f, n, n + 1).advance(lefts[n], bras[form.bra][n], ket))

    @property
    def _one(self) -> NDArray:
        return np.ones((1, 1, 1), self.dtype)

    def _given(self, cores: Sequence[NDArray], n: int) -> NDArray:
        return cores[-1 - n].swapaxes(0, 2) if self.mirrored else cores[n]

    def _middle(self, f: int, start: int, end: int) -> Middle:
        """The operator cores of form f at these modes, as the train now lies."""
        first, last = (self.order - end, self.order - start) if self.mirrored else (start, end)
        if (key := (f, first, last)) not in self._middles:
            form = self.problem.forms[f]
            layers = [layer[first:last] for layer in form.layers]
            sizes = [core.shape[2] for core in layers[0]] if layers else self.problem.shapes[form.bra][first:last]
            self._middles[key] = Middle(layers, sizes, self.dtype)
        return self._middles[key].mirrored if self.mirrored else self._middles[key]

    def _with_random_probes(self, cores: list[NDArray]) -> list[NDArray]:
        bras = [self._one]
        for core in cores:
            bras.append(self._probed(core, bras[-1].shape[2], _FEW_PROBES))
        return bras[1:]

    def _probed(self, core: NDArray, rows: int, count: int) -> NDArray:
        """A left-orthogonal core as a bra with `rows` rows, and with `count` probes as further columns."""
        left, size, rank = core.shape
        count = min(count, rows * size - rank) if self.method == "auto" else 0
        if count == 0 and rows == left:
            return core
        return with_probes(np.ascontiguousarray(core), self.rng.standard_normal((rows * size, count)))

    def _local(self, start: int, end: int, rights: list[NDArray], blocks: list[NDArray]) -> tuple[Local, Local]:
        """The local operators and vectors inside the frames, and with the probes too."""
        inside: list[LocalOperator | NDArray] = []
        wide: list[LocalOperator | NDArray] = []
        for f, form in enumerate(self.problem.forms):
            left, middle, right = self._lefts[f][start], self._middle(f, start, end), rights[f]
            a, c = blocks[form.bra].shape[1], blocks[form.bra].shape[-1]
            operator = LocalOperator(left, middle, right[:c])
            if isinstance(form.ket, int):
                wide.append(operator)
                inside.append(operator.leading(a))
            else:
                ket = self._given(form.ket, start)
                ket = np.tensordot(ket, self._given(form.ket, start + 1), 1) if end - start == 2 else ket
                vector = operator.apply(ket.ravel()[None])
                wide.append(vector)
                inside.append(vector[:, : vector.size // len(left) * a])
        return inside, wide

    def run(self, aim: Aim) -> Pass:
        """One pass."""
        forms, seen = self.problem.forms, Pass()
        rights: list[list[NDArray]] = [[self._one] for _ in forms]
        new_cores: list[list[NDArray]] = [[] for _ in self.unknowns]
        blocks = [unknown.block for unknown in self.unknowns]
        for n in range(self.order - 1, -1, -1):
            start = n - 1 if self.method == "mals" and n else n
            if start < n:
                blocks = [_absorbed(u.cores[start], block) for u, block in zip(self.unknowns, blocks)]
            inside, wide = self._local(start, n + 1, [made[-1] for made in rights], blocks)
            solved = self.problem.solve(inside, [b.reshape(len(b), -1) for b in blocks], self._tolerance(aim))
            seen.incoming = math.hypot(seen.incoming, solved.incoming / self.problem.scale)
            seen.absolute = math.hypot(seen.absolute, solved.incoming)
            blocks = [rows.reshape(len(rows), *block.shape[1:]) for rows, block in zip(solved.blocks, blocks)]
            if n == 0:
                break
            cuts, residuals = self._cut(n, wide, blocks, solved, self._tolerance(aim), aim.max_rank)
            bras = []
            for u, ((lower, q), residual) in enumerate(zip(cuts, residuals)):
                before, probes = self.unknowns[u].cores[n - 1], 0
                room = min(len(blocks[u]) * before[..., 0].size, q[0].size)
                seen.capped |= room > len(q) >= aim.max_rank
                if self.method == "auto":
                    q, probes = self._enrich(q, blocks[u], residual, aim, room, seen)
                carry = np.zeros((*blocks[u].shape[:-2], len(q)), self.dtype)
                carry[..., : lower.shape[1]] = lower.reshape(*carry.shape[:-1], -1)
                blocks[u] = carry if start < n else _absorbed(before, carry)
                new_cores[u].append(q.swapaxes(0, 2).copy())
                rows = next(len(made[-1]) for form, made in zip(forms, rights) if form.bra == u)
                bras.append(self._probed(new_cores[u][-1], rows, probes))
            for f, (form, made) in enumerate(zip(forms, rights)):
                ket = new_cores[form.ket][-1] if isinstance(form.ket, int) else self._given(form.ket, n).swapaxes(0, 2)
                made.append(self._middle(f, n, n + 1).mirrored.advance(made[-1], bras[form.bra], ket))
        self.unknowns = [Unknown(cores, block.swapaxes(1, 3).copy()) for cores, block in zip(new_cores, blocks)]
        self._lefts, self._gains, self.mirrored = rights, self._gains[:, ::-1], not self.mirrored
        return seen

    def _tolerance(self, aim: Aim) -> float:
        """One bond's share of the residual."""
        return max(aim.level * self.problem.scale, aim.floor, self.problem.noise) / math.sqrt(self.order)

    def _cut(
        self, n: int, wide: Local, blocks: list[NDArray], solved: Solved, tolerance: float, max_rank: int
    ) -> tuple[list[tuple[NDArray, NDArray]], list[NDArray]]:
        """Split each block as L Q, as hard as the residual allows. Returns the factors and the new residuals."""
        matrices = [block.reshape(-1, block.shape[-2] * block.shape[-1]) for block in blocks]
        if self.method == "als" and len(blocks[0]) == 1:  # the paper's one-core sweep keeps its ranks
            factors = [(u * s, vh) for u, s, vh in map(plain.svd, matrices)]
            cuts = [(l[:, :max_rank], q[:max_rank].reshape(-1, *b.shape[-2:])) for (l, q), b in zip(factors, blocks)]
            return cuts, solved.residuals
        gains, norms = self._gains[:, n], [math.sqrt(np.vdot(m, m).real / len(b)) for m, b in zip(matrices, blocks)]
        for _ in range(4):
            cuts, errors, kept = [], [], []
            for u, (matrix, block, norm) in enumerate(zip(matrices, blocks, norms)):
                gain = gains[u] or self._gains[u, n + 1] or self.problem.scale / (norm or 1.0)
                allowed = min(max(tolerance / gain, NOISE * norm), _LOOSEST_CUT * norm)
                lower, q, error2 = split(matrix.copy(), allowed**2, max_rank)
                cuts.append((lower, q.reshape(-1, *block.shape[-2:])))
                errors.append(math.sqrt(error2) if allowed > NOISE * norm and error2 > (NOISE * norm) ** 2 else 0.0)
                kept.append((lower @ q).reshape(len(block), -1))
            residuals = [
                rows.reshape(len(b), -1, *b.shape[2:]) for rows, b in zip(self.problem.residuals(wide, kept), blocks)
            ]
            harm2 = 0.0
            for residual, before, block in zip(residuals, solved.residuals, blocks):
                change = residual[:, : block.shape[1]] - before.reshape(block.shape)
                harm2 += np.vdot(change, change).real
            if any(errors):
                gains[:] = max(math.sqrt(harm2) / math.hypot(*errors), 1e-100)
            if harm2 <= 4 * tolerance**2 or not any(errors) or any(len(q) >= max_rank for _, q in cuts):
                break
        return cuts, residuals

    def _enrich(
        self, q: NDArray, block: NDArray, residual: NDArray, aim: Aim, room: int, seen: Pass
    ) -> tuple[NDArray, int]:
        """Add to q what the probes see of the residual; then, as far as asked, what was cut, or else anything.

        Returns the new core, and how many probes its bond deserves.
        """
        basis, most, limit = q.reshape(len(q), -1), _FEW_PROBES + len(q) // 2, min(room, aim.max_rank)
        probed = residual[:, block.shape[1] :].copy().reshape(-1, basis.shape[1])
        new, outside2 = new_directions(basis, probed, self._tolerance(aim) ** 2, min(most, limit - len(q)))
        basis, wanted = np.concatenate([basis, new]), min(max(aim.least_rank, len(q) + aim.spare_rank), limit)
        for attempt in range(3):
            if (lacking := wanted - len(basis)) > 0:
                source = self.rng.standard_normal((lacking, q[0].size)) if attempt else block.reshape(-1, q[0].size)
                basis = np.concatenate([basis, new_directions(basis, source.astype(self.dtype), 0.0, lacking)[0]])
        seen.outside = math.hypot(seen.outside, math.sqrt(outside2) / self.problem.scale)
        seen.absolute = math.hypot(seen.absolute, math.sqrt(outside2))
        seen.needed, seen.stored = seen.needed + len(q) ** 2, seen.stored + len(basis) ** 2
        return basis.reshape(-1, *q.shape[1:]), max(_FEW_PROBES, min(2 * len(new) + 2, -(-most // len(block))))


def _absorbed(core: NDArray, block: NDArray) -> NDArray:
    """core[a, i, b] block[k, b, ...] -> [k, a, i, ...]."""
    product = core.reshape(-1, core.shape[2]) @ block.reshape(*block.shape[:2], -1)
    return product.reshape(len(block), *core.shape[:2], *block.shape[2:])
