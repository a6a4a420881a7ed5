import pytest

from tests.documents import DATA, load
from tests.systems import WINDOWS

CASES = [
    case | {"folder": folder}
    for folder in ("cases", "studies", "field")
    for case in load(f"{folder}/cases.json")
]


def at(document, path):
    for step in path.split("."):
        if isinstance(document, list) and int(step) < len(document):
            document = document[int(step)]
        elif step in document:
            document = document[step]
        else:
            return "<absent>"
    return document


def is_rightly_refused(case, run):
    refused = run.code == 2 and "or_refused" in case
    return refused and all(words in run.err for words in case["or_refused"])


@pytest.fixture(autouse=True)
def _in_its_folder(monkeypatch, case):
    monkeypatch.chdir(DATA / case["folder"])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_case(cli, case):
    run = cli(*case["args"], "--format", "json", "--lang", "en")
    if is_rightly_refused(case, run):
        return
    assert run.code == case.get("exit", 0), run.err
    for words in case.get("stderr", ()):
        assert words in run.err
    document = run.json if run.out else {"cautions": []}
    for path, expected in case.get("expect", {}).items():
        close = pytest.approx(expected, rel=1e-6) if isinstance(expected, float) else expected
        assert at(document, path) == close, path
    for path, wrong in case.get("never", {}).items():
        assert at(document, path) not in (wrong, "<absent>"), path
    for path, (low, high) in case.get("between", {}).items():
        assert low <= at(document, path) <= high, path
    for path, (low, high) in case.get("never_between", {}).items():
        assert at(document, path) is None or not low <= at(document, path) <= high, path
    codes = {caution["code"] for caution in document["cautions"]}
    assert codes >= set(case.get("cautions", ()))
    assert codes.isdisjoint(case.get("no_cautions", ()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_case_as_text_in_both_languages(cli, case):
    english, french = (cli(*case["args"], "--lang", lang) for lang in ("en", "fr"))
    assert english.code == french.code
    assert english.code == case.get("exit", 0) or is_rightly_refused(case, english)
    assert english.out + english.err != french.out + french.err
    for line in (english.out + french.out).splitlines():
        # No sign continues a command in both cmd and PowerShell.
        assert len(line) <= 80 or (WINDOWS and line.startswith("  fourfold "))
    for words in case.get("says", ()):
        assert words in " ".join(english.out.splitlines()[:8])
    if french.code == 2:
        assert french.out == ""
        assert (
            len(french.err.splitlines()) == 1 or french.err.splitlines()[-1][:11] == "  fourfold "
        )
