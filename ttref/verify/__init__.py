"""The kit that grades other TT codes. Its cases and graders use only `ttref.reference` and closed forms."""

from ttref.verify.adapter import load_adapter
from ttref.verify.case import Case
from ttref.verify.catalogue import VERSION, cases
from ttref.verify.exchange import load_case
from ttref.verify.grading import Wrong
from ttref.verify.runner import verify
from ttref.verify.verdict import Verdict

__all__ = ["VERSION", "Case", "Verdict", "Wrong", "cases", "load_adapter", "load_case", "verify"]
