"""Running the catalogue on an adapter, and narrowing each failure down."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ttref.verify.case import Case
from ttref.verify.catalogue import cases
from ttref.verify.exchange import save_case
from ttref.verify.verdict import Verdict, judge
from ttref.verify.worker import Worker

_REPLAY = """from ttref.verify import load_adapter, load_case

case = load_case({path!r})  # the input is in case.arguments
case.run(load_adapter({target!r}))
"""


def _described(case: Case) -> str:
    parts = []
    for name, value in case.arguments.items():
        if isinstance(value, list):
            shapes = [core.shape for core in value]
            parts.append(f"{name}: {len(value)} cores" + (f" {', '.join(map(str, shapes))}" if len(value) < 7 else ""))
        else:
            parts.append(f"{name}: shape {value.shape}" if isinstance(value, np.ndarray) else f"{name}: {value}")
    return "; ".join(parts)


class _Run:
    def __init__(self, worker: Worker, timeout: float) -> None:
        self.worker, self.timeout = worker, timeout
        self.hangs = dict.fromkeys(worker.functions, 0)
        self.slowest = dict.fromkeys(worker.functions, 0.0)
        self.unsound: set[str] = set()  # functions that fail even the plainest case

    def attempt(self, case: Case) -> Verdict:
        function = case.function
        if function not in self.hangs:
            return judge(case, None)
        # A function that hangs once often hangs on many cases, so it gets less and less patience.
        seconds = min(self.timeout, max(self.timeout / 4 ** self.hangs[function], 5 * self.slowest[function], 0.5))
        reply = self.worker.call(function, case.arguments, seconds)
        self.hangs[function] += reply.kind == "hung"
        self.slowest[function] = max(self.slowest[function], reply.seconds)
        verdict = judge(case, reply, function not in self.unsound)
        if verdict.is_failure and case.label == "even":
            self.unsound.add(function)
        return verdict

    def smallest(self, case: Case, verdict: Verdict) -> tuple[Case, Verdict]:
        """The smallest case of this kind that fails in the same way."""
        for smaller in case.smaller() if verdict.status != "hung" else []:
            again = self.attempt(smaller)
            if again.check == verdict.check and (verdict.check != "raised" or again.got[:20] == verdict.got[:20]):
                return smaller, replace(again, cause=verdict.cause or again.cause)
            if again.status == "hung":
                break
        return case, verdict


def verify(
    target: str | Path,
    only: Sequence[str] = (),
    *,
    timeout: float = 60.0,
    failures: str | Path | None = None,
    callback: Callable[[Verdict], Any] | None = None,
) -> list[Verdict]:
    """Grade a known library or an adapter file, in a child process, on all cases or those that match `only`.

    Each call may take `timeout` seconds. The smallest input that shows each failure is saved in the folder `failures`.

    >>> {verdict.status for verdict in ttref.verify.verify("ttref", ["to_dense"])}
    {'passed'}
    """
    if not 0 < timeout < 1e6:
        raise ValueError(f"timeout must be a positive number of seconds, not {timeout}")
    chosen, verdicts = cases(only), []
    with closing(Worker(str(target))) as worker, threadpool_limits(1, "blas"):  # leave the cores to the tested code
        run = _Run(worker, timeout)
        for case in chosen:
            verdict = run.attempt(case)
            if verdict.is_failure:
                small, verdict = run.smallest(case, verdict)
                verdict = replace(verdict, smallest=_described(small))
                if failures is not None:
                    Path(failures).mkdir(parents=True, exist_ok=True)
                    path = str(save_case(small, Path(failures), ".npz"))
                    verdict = replace(verdict, input=path, replay=_REPLAY.format(path=path, target=str(target)))
            verdicts.append(verdict)
            if callback:
                callback(verdict)
    return verdicts
