"""What became of a case."""

from dataclasses import dataclass

from ttref.verify.adapter import Reply
from ttref.verify.case import Case
from ttref.verify.causes import likely_cause
from ttref.verify.signatures import SIGNATURES
from ttref.verify.structure import Wrong

STATUSES = ("passed", "declined", "skipped", "wrong", "crashed", "hung")


@dataclass(frozen=True)
class Verdict:
    """One of the `STATUSES`, and for a failure all that is known of it. `input` is the file of the smallest one.

    >>> ttref.verify.verify("ttref", ["norm/zero"])[0].status
    'passed'
    """

    case: str
    level: str
    status: str
    equation: str
    check: str = ""
    expected: str = ""
    got: str = ""
    cause: str = ""
    smallest: str = ""
    input: str = ""
    replay: str = ""

    @property
    def function(self) -> str:
        """The adapter function that was called."""
        return self.case.partition("/")[0]

    @property
    def is_failure(self) -> bool:
        """Whether the status counts as a fault."""
        return self.status in STATUSES[3:]

    def fails_the_run(self, strict: bool) -> bool:
        """Whether it makes `ttref verify` exit 1; `strict` is the command's option."""
        return self.is_failure and (self.level == "basic" or (strict and self.level == "hard"))


def judge(case: Case, reply: Reply | None, sound_at_scale_1: bool = True) -> Verdict:
    """Grade a reply; None stands for a missing function."""

    def verdict(status: str, *details: str) -> Verdict:
        return Verdict(case.name, case.level, status, SIGNATURES[case.function].equation, *details)

    if reply is None:
        return verdict("skipped")
    if reply.kind == "raised" and case.expects != "an answer":
        return verdict("passed")
    if reply.kind == "declined":
        return verdict("declined", "", "", reply.value)
    if reply.kind != "answered":
        expected = "an answer or an exception" if case.expects == "either" else case.expects
        return verdict("hung" if reply.kind == "hung" else "crashed", reply.kind, expected, reply.value)
    try:
        case.check(reply)
    except Wrong as wrong:
        cause = likely_cause(case, reply.value, wrong, sound_at_scale_1)
        return verdict("wrong", wrong.check, wrong.expected, wrong.got, cause)
    return verdict("passed")
