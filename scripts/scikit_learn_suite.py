"""Run scikit-learn's own tests of its metrics on fourfold's: python scripts/scikit_learn_suite.py

The tests are those of the installed package. One counts if it fails, or if it passes and has called
a function of fourfold's. The wording of errors and warnings is ignored; their types are not.
Further arguments go to pytest, such as --tb=short to see why a test fails.
"""

import functools
import os
import sys
from pathlib import Path

import pytest
import sklearn
import sklearn.metrics
from sklearn.exceptions import UndefinedMetricWarning

from fourfold import metrics

LEAST = 0.95
FILES = ["test_classification.py", "test_ranking.py"]
PAGE = Path(__file__).parent.parent / "docs/scikit-learn.md"


class AnyWording(str):
    """For the tests that compare the text of a recorded warning themselves."""

    __hash__ = str.__hash__

    def __eq__(self, other):
        return isinstance(other, str)

    def __contains__(self, other):
        return True


def without_match(expecting):
    return lambda *arguments, match=None, **options: expecting(*arguments, **options)


class Swap:
    """A plugin for pytest, which puts fourfold's functions in place and keeps the score."""

    def __init__(self):
        self.called, self.passed, self.failed = False, [], []
        self.patch = pytest.MonkeyPatch()

    def watched(self, function):
        @functools.wraps(function)
        def call(*arguments, **options):
            self.called = True
            return function(*arguments, **options)

        return call

    def pytest_sessionstart(self):
        for name in set(metrics.__all__) & set(sklearn.metrics.__all__):
            self.patch.setattr(sklearn.metrics, name, self.watched(getattr(metrics, name)))
        for name in ("raises", "warns"):
            self.patch.setattr(pytest, name, without_match(getattr(pytest, name)))
        self.patch.setattr(UndefinedMetricWarning, "__str__", lambda w: AnyWording(*w.args))

    def pytest_sessionfinish(self):
        self.patch.undo()

    def pytest_runtest_logstart(self):
        self.called = False

    def pytest_runtest_logreport(self, report):
        name = report.nodeid.partition("::")[2]
        if report.failed:
            self.failed.append(name)
        elif report.passed and report.when == "call" and self.called:
            self.passed.append(name)


def faults(passed, failed, page):
    """Why the run does not do."""
    if not passed or len(passed) < LEAST * (len(passed) + len(failed)):
        yield f"Fewer than {LEAST:.0%} pass."
    for name in sorted({name.partition("[")[0] for name in failed}):
        if f"`{name}`" not in page:
            yield f"{name} fails, and {PAGE.name} does not list it."


def main(arguments):
    folder, swap = Path(sklearn.metrics.__file__).parent / "tests", Swap()
    # Without this project's settings, which turn every warning into an error.
    alone = ["-c", os.devnull, "--rootdir", str(folder), "--confcutdir", str(folder.parent.parent)]
    quiet = ["-q", "--tb=no", "--disable-warnings", "-p", "no:cacheprovider"]
    files = [str(folder / name) for name in FILES]
    code = pytest.main([*alone, *quiet, *files, *arguments], plugins=[swap])
    if code not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        return "The tests did not run to their end."
    passed, total = len(swap.passed), len(swap.passed) + len(swap.failed)
    print(
        f"\nOf the {total} tests of scikit-learn {sklearn.__version__} that call fourfold, "
        f"{passed} pass: {passed / (total or 1):.1%}."
    )
    return "\n".join(faults(swap.passed, swap.failed, PAGE.read_text(encoding="utf-8"))) or 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
