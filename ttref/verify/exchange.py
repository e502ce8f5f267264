"""Cases and answers as files, for replay and for codes in other languages. docs/verify.md defines them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io

from ttref.io.files import FileError, reading, writing
from ttref.io.trains import open_archive
from ttref.verify.adapter import Reply
from ttref.verify.case import Case
from ttref.verify.catalogue import VERSION, cases
from ttref.verify.signatures import SIGNATURES
from ttref.verify.verdict import Verdict, judge

SUFFIXES = (".npz", ".mat")


def _stem(case: Case) -> str:
    return case.name.replace("/", "--")


def save_case(case: Case, folder: Path, suffix: str) -> Path:
    """In .npz, core n of x is x_n. In .mat, x is a cell array."""
    members: dict[str, Any] = {"name": case.name, "operation": case.function, "version": VERSION}
    for name, value in case.arguments.items():
        if not isinstance(value, list):
            members[name] = value
        elif suffix == ".npz":
            members |= {f"{name}_{n}": core for n, core in enumerate(value)}
        else:
            members[name] = np.fromiter(value, object)
    if "array" in members:  # MATLAB forgets trailing modes of size 1
        members["shape"] = members["array"].shape
    with writing(path := folder / (_stem(case) + suffix)) as file:
        np.savez(file, **members) if suffix == ".npz" else scipy.io.savemat(file, members, oned_as="column")
    return path


def _gathered(members: Mapping[str, Any], name: str) -> Any:
    """A member, or the list of name_0, name_1, ..., each of which may be a list again; None if it is missing."""
    if name in members:
        return members[name]
    items: list[Any] = []
    while f"{name}_{len(items)}" in members or f"{name}_{len(items)}_0" in members:
        items.append(_gathered(members, f"{name}_{len(items)}"))
    return items or None


def _members(path: Path) -> dict[str, Any]:
    with reading(path, f"a {path.suffix} file") as file:
        if path.suffix == ".mat":
            return scipy.io.loadmat(file)
        with open_archive(file) as archive:
            return dict(archive)


def _checked_name(members: Mapping[str, Any], path: Path) -> str:
    if "version" not in members or "name" not in members:
        raise FileError(path, "is not a case that ttref wrote")
    if (version := members["version"].item()) != VERSION:
        raise FileError(path, f"is from version {version} of the catalogue, and this ttref has version {VERSION}")
    return members["name"].item()


def load_case(path: str | Path) -> Case:
    """The case that `ttref verify` saved for a failure, or that `ttref cases export` wrote as .npz.

    >>> from pathlib import Path
    >>> path = ttref.verify.exchange.save_case(ttref.verify.cases(["round/zero"])[0], Path(), ".npz")
    >>> ttref.verify.load_case(path).arguments["rtol"]
    1e-10
    """
    members = _members(Path(path))
    (case,) = cases([_checked_name(members, Path(path))])
    values = {name: _gathered(members, name) for name in SIGNATURES[case.function].arguments}
    values |= {name: values[name].item() for name in ("rtol", "k", "center") if name in values}
    if "shape" in values:
        values["shape"] = tuple(values["shape"].tolist())
    return replace(case, build=lambda _: tuple(values.values()), size=None)


def _restored(value: Any, form: str, case: Case) -> Any:
    """An answer with the modes of size 1 that MATLAB drops or adds put right."""
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = list(value.ravel())
    if isinstance(value, list):
        return [_restored(item, "train" if form == "trains" else f"{form} core", case) for item in value]
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "biufc":
        return "nothing" if value is None else "something other than numbers"
    if form.endswith("core"):
        return value.reshape(value.shape + (1,) * (3 + (form == "matrix core") - value.ndim))
    if case.function == "to_dense":
        shape = [core.shape[1] for core in case.arguments["x"]]
        return value.reshape(shape) if value.squeeze().shape == tuple(size for size in shape if size > 1) else value
    return value.squeeze() if form == "number" else np.atleast_1d(value.squeeze())


def _reply(path: Path, case: Case) -> Reply:
    try:
        members = _members(path)
    except FileError as error:
        return Reply("died", str(error))
    for key, kind in (("declined", "declined"), ("error", "raised")):
        if key in members:
            return Reply(kind, " ".join(map(str, np.ravel(members[key])))[:500])
    parts = [
        _restored(_gathered(members, name), form, case) for name, form in SIGNATURES[case.function].results.items()
    ]
    return Reply("answered", parts if len(parts) > 1 else parts[0])


def grade_folder(folder: Path) -> list[Verdict]:
    """Grade each NAME.answer.npz or NAME.answer.mat against the case beside it. A missing answer is skipped."""
    verdicts = []
    for case in cases():
        paths = [path for suffix in SUFFIXES if (path := folder / (_stem(case) + suffix)).exists()]
        answers = [path for suffix in SUFFIXES if (path := folder / f"{_stem(case)}.answer{suffix}").exists()]
        if len(answers) > 1:
            raise FileError(answers[0], f"and {answers[1].name} answer the same case; remove one")
        if paths:
            _checked_name(_members(paths[0]), paths[0])
            verdict = judge(case, _reply(answers[0], case) if answers else None)
            verdicts.append(replace(verdict, input=str(paths[0])) if verdict.is_failure else verdict)
    if not verdicts:
        raise FileError(folder, "holds no cases; write them with `ttref cases export`")
    if all(verdict.status == "skipped" for verdict in verdicts):
        raise FileError(folder, "holds no answers; for NAME.mat, write NAME.answer.mat or NAME.answer.npz")
    return verdicts
