"""For other projects' test suites. `ttref.testing.strategies` has the Hypothesis strategies."""

from ttref.testing.assertions import assert_allclose
from ttref.testing.catalogue import catalogue_test

__all__ = ["assert_allclose", "catalogue_test"]
