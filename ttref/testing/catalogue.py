"""The catalogue of `ttref verify` as pytest cases."""

from collections.abc import Callable, Sequence
from typing import Any

from ttref.verify import Case, cases, load_adapter
from ttref.verify.catalogue import matches


def catalogue_test(
    adapter: Any, *, only: Sequence[str] = (), expected_failures: Sequence[str] = (), strict: bool = False
) -> Callable[[Case], None]:
    """A parametrised pytest function, with one test for each case of the adapter's functions.

    `adapter` is a file, a known library, or any object with the functions; they run in pytest's process. `only` and
    `expected_failures` hold patterns such as "round/*scale*". Hard cases may fail unless `strict`.

    >>> test_my_code = ttref.testing.catalogue_test("ttref", expected_failures=["round/zero"])
    """
    import pytest

    functions = load_adapter(adapter)
    cases(expected_failures)  # a mistyped pattern is an error

    def marked(case: Case) -> Any:
        excused = case.level == "advisory" or (case.level == "hard" and not strict)
        reason = "a known failure" if matches(case, expected_failures) else f"a {case.level} case" if excused else ""
        return pytest.param(case, id=case.name, marks=[pytest.mark.xfail(reason=reason, strict=False)] * bool(reason))

    @pytest.mark.parametrize("case", [marked(case) for case in cases(only) if hasattr(functions, case.function)])
    def test(case: Case) -> None:
        try:
            case.run(functions)
        except NotImplementedError as error:
            pytest.skip(f"declined: {error}")

    return test
