"""The fixed catalogue of cases. Any change to a case needs a new `VERSION`."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from ttref.verify.case import Case
from ttref.verify.catalogue import algebra, compression, solvers
from ttref.verify.signatures import SIGNATURES

VERSION = 1


def matches(case: Case, patterns: Sequence[str]) -> bool:
    """Whether a pattern is the case's function, or fits its name as in "round/*scale*"."""
    return any(pattern == case.function or fnmatchcase(case.name, pattern) for pattern in patterns)


def cases(only: Sequence[str] = ()) -> list[Case]:
    """All cases, or those that match one of the patterns in `only`.

    >>> ttref.verify.cases(["round/zero*"])[0].name
    'round/zero'
    """
    every = sorted([*algebra.cases(), *compression.cases(), *solvers.cases()], key=lambda case: _PLACE[case.function])
    for pattern in only:
        if not any(matches(case, [pattern]) for case in every):
            raise ValueError(f"no case matches {pattern!r}; names are like 'round/zero', with * for any text")
    return [case for case in every if not only or matches(case, only)]


_PLACE = {function: n for n, function in enumerate(SIGNATURES)}
