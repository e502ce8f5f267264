"""The index of labels and the list of errata in papers/, as Markdown. `homes` gives each label's page."""

import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from . import LEDGER, Draw, Equation, Erratum

# For each fast function that the ledger uses: its file in tests/, and its class in asv_benchmarks/.
CHECKED_BY = {
    "ravel_index": ("indices", "indices.Ravel"),
    "unfold": ("contractions", "contractions.Unfold"),
    "mode_product": ("contractions", "contractions.ModeProduct"),
    "multilinear_product": ("contractions", "contractions.MultilinearProduct"),
    "contract": ("contractions", "contractions.Contract"),
    "khatri_rao": ("contractions", "contractions.KhatriRao"),
    "partial_trace": ("contractions", "contractions.PartialTrace"),
    "outer": ("products", "products.Outer"),
    "kron": ("products", "products.Kron"),
    "strong_kron": ("products", "products.StrongKron"),
    "ac_product": ("products", "products.ACProduct"),
    "vdot": ("products", "products.Vdot"),
    "matmul": ("products", "products.Matvec"),
    "TTMatrix.__matmul__": ("products", "products.ExactMatvec"),
    "TT.entries": ("trains", "trains.Entries"),
    "TT.to_dense": ("trains", "trains.ToDense"),
    "TTMatrix.entries": ("trains", "trains.MatrixEntries"),
    "TTMatrix.to_dense": ("trains", "trains.MatrixToDense"),
    "TTMatrix.trace": ("trains", "trains.Trace"),
    "Train.norm": ("trains", "trains.Norm"),
    "Train.orthogonalize": ("trains", "trains.Orthogonalize"),
    "quantize": ("quantization", "quantization.Quantize"),
    "interface": ("frames", "frames.Interface"),
    "frame": ("frames", "frames.Frame"),
    "project": ("frames", "frames.Project"),
    "plan": ("networks", "networks.RingNorm"),
    "peps": ("networks", "networks.GridInner"),
    "mera": ("networks", "networks.Mera"),
    "distributed_tucker": ("networks", "networks.DistributedTucker"),
    "Network.replace": ("networks", "networks.MergeAndSplit"),
    "Network.merge": ("networks", "networks.MergeAndSplit"),
    "Network.split": ("networks", "networks.MergeAndSplit"),
    "Network.to_tt": ("networks", "networks.RingToTrain"),
    "hosvd": ("network_decompositions", "networks.Hosvd"),
    "hierarchical_svd": ("network_decompositions", "networks.HierarchicalSvd"),
    "Fit.sweep": ("network_decompositions", "networks.CpAls"),
    "kronecker_sum": ("network_decompositions", "networks.KroneckerSum"),
    "eigsh": ("solvers", "solvers.Ground"),
    "trace_penalty_minimizer": ("solvers", "solvers.Penalized"),
    "BlockTT.to_dense": ("solvers", "solvers.BlockToDense"),
    "BlockTT.move": ("solvers", "solvers.BlockMove"),
    "trace_product": ("solvers", "solvers.TraceProduct"),
    "Congruence": ("solvers", "solvers.Pencil"),
    "svds": ("solvers", "solvers.LargestTriplets"),
    "solve": ("solvers", "solvers.Poisson"),
    "lstsq": ("solvers", "solvers.LeastSquares"),
    "entries_above": ("pca", "analysis.EntriesAbove"),
    "sparse_pca": ("pca", "analysis.SparsePca"),
    "smooth_pca": ("pca", "analysis.SmoothPca"),
    "sparse_svd": ("pca", "analysis.SparseSvd"),
    "generalized_sparse_pca": ("pca", "analysis.WeightedPca"),
    "nonnegative_sparse_pca": ("pca", "analysis.NonnegativePca"),
    "embed": ("embedding", "analysis.EmbedPca"),
    "centered": ("cca", "analysis.Cca"),
    "cca": ("cca", "analysis.Cca"),
    "kernel_cca": ("cca", "analysis.KernelCca"),
    "sparse_cca": ("cca", "analysis.SparseCca"),
    "cross": ("cross", "analysis.Cross"),
}


def source_block(title: str, source: str) -> str:
    # Not `python`: Sybil would run it.
    return f"<details><summary>{title}</summary>\n\n```py\n{source}\n```\n\n</details>"


def checked_by(entry: Equation) -> list[tuple[str, str]]:
    """The test files and benchmarks of an entry's fast functions."""
    names = [_name(function) for function in entry.functions(of_reference=False)]
    return [CHECKED_BY[name] for name in names if name in CHECKED_BY]


def labels(homes: dict[str, str]) -> str:
    rows = ["| Label | Meaning | Reference | Fast | Tests | Benchmark |", "|---|---|---|---|---|---|"]
    for entry in LEDGER.values():
        tests, benchmarks = zip(*checked_by(entry))
        sides = (_code(map(_name, entry.functions(of_reference=side))) for side in (True, False))
        cells = [_link(entry, homes), entry.meaning, *sides, _code(tests), _code(benchmarks)]
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def errata(homes: dict[str, str]) -> str:
    blocks = []
    for entry in (entry for entry in LEDGER.values() if entry.errata):
        blocks += [f"### {entry.heading}", f"The corrected formula is at {_link(entry, homes)}."]
        for erratum in entry.errata:
            # A closure is shown inside the function that makes it.
            shown = erratum.sides.__globals__[erratum.sides.__qualname__.partition(".")[0]]
            blocks += [
                f"- **As printed,** {erratum.printed}.\n"
                f"- **What happens:** {_failure(erratum)}.\n"
                f"- **What holds:** {erratum.corrected}.",
                source_block("The code that shows it", inspect.getsource(shown).rstrip()),
            ]
    return "\n\n".join(blocks)


def _failure(erratum: Erratum) -> str:
    if erratum.error(Draw(), printed=True) == np.inf:
        return "the shapes do not fit"
    left, right = map(np.asarray, erratum.sides(Draw(), True))
    gap = np.linalg.norm(left - right) / np.linalg.norm(left)
    return f"the two sides differ by {float(f'{gap:.1g}'):g} times the norm of the left one"


def _name(function: Callable[..., Any]) -> str:
    return function.__qualname__


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in dict.fromkeys(names))


def _link(entry: Equation, homes: dict[str, str]) -> str:
    anchor = re.sub(r"[^\w -]", "", f"{entry.heading}".lower()).replace(" ", "-")
    return f"[{entry.title}]({homes[entry.label]}#{anchor})"
