"""The shape of the source tree, beyond the floors that import-linter holds."""

from collections import Counter

from tests.documents import ROOT

MODULES = [path for path in (ROOT / "src").rglob("*.py") if not path.stem.startswith("__")]


def test_no_folder_is_crowded():
    assert [f for f, n in Counter(path.parent for path in MODULES).items() if n > 16] == []


def test_no_two_modules_share_a_name():
    assert [name for name, n in Counter(path.name for path in MODULES).items() if n > 1] == []
