import pytest

from tests.documents import DATA, load

CASES = [
    case | {"folder": folder}
    for folder in ("cases", "studies")
    for case in load(f"{folder}/cases.json")
]


def at(document, path):
    for step in path.split("."):
        if isinstance(document, list):
            document = document[int(step)]
        elif step in document:
            document = document[step]
        else:
            return "<absent>"
    return document


@pytest.fixture(autouse=True)
def _in_its_folder(monkeypatch, case):
    monkeypatch.chdir(DATA / case["folder"])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_case(cli, case):
    run = cli(*case["args"], "--format", "json", "--lang", "en")
    assert run.code == case.get("exit", 0), run.err
    for words in case.get("stderr", ()):
        assert words in run.err
    for path, expected in case.get("expect", {}).items():
        close = pytest.approx(expected, rel=1e-6) if isinstance(expected, float) else expected
        assert at(run.json, path) == close, path
    for path, (low, high) in case.get("between", {}).items():
        assert low <= at(run.json, path) <= high, path
    codes = {caution["code"] for caution in run.json["cautions"]} if run.out else set()
    assert codes >= set(case.get("cautions", ()))
    assert codes.isdisjoint(case.get("no_cautions", ()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_case_as_french_text(cli, case):
    english, french = (cli(*case["args"], "--lang", lang) for lang in ("en", "fr"))
    assert english.code == french.code == case.get("exit", 0)
    assert english.out + english.err != french.out + french.err
    assert all(len(line) <= 80 for line in (english.out + french.out).splitlines())
    if french.code == 2:
        assert (french.out, len(french.err.splitlines())) == ("", 1)
