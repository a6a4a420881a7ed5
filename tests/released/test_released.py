"""What was written against a release keeps working, and what it stored stays valid."""

import json
import re
from functools import cache

import pytest

from tests.documents import validate
from tests.released import record


def recorded(name):
    return {
        folder.name: json.loads((folder / name).read_text(encoding="utf-8"))
        for folder in sorted(record.HERE.glob("*.*.*"))
    }


FIGURE = re.compile(r"\.(exit|counts\.\w+|(metrics|differences)\.\w+\.value)$")
SURFACES = recorded("surface.json")
RUNS = {
    f"{release} {name}": run
    for release, runs in recorded("runs.json").items()
    for name, run in runs.items()
}


def each(part):
    found = [(r, name, old) for r, own in SURFACES.items() for name, old in own[part].items()]
    cases = [pytest.param(name, old, id=f"{release} {name}") for release, name, old in found]
    return pytest.mark.parametrize(("name", "old"), cases)


@cache
def today():
    return record.surface()


def assert_accepts_the_same_calls(old, new):
    positional = [parameter for parameter in old if "POSITIONAL" in parameter[1]]
    assert new[: len(positional)] == positional
    # One that was required may have gained a default.
    required = [[name, kind, None] for name, kind, _default in new]
    assert [parameter for parameter in old if parameter not in (*new, *required)] == []
    assert [p for p in new if p not in old and p[2] is None] == [], "a new one has no default"


@each("names")
def test_exported_names_and_their_signatures(name, old):
    new = today()["names"][name]
    if old is not None:
        assert_accepts_the_same_calls(old, new)


@each("members")
def test_members_of_results(name, old):
    new = today()["members"][name]
    assert old.keys() - new.keys() == set()
    for member, parameters in old.items():
        if parameters is not None:
            assert_accepts_the_same_calls(parameters, new[member])


@each("flags")
def test_flags(name, old, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    assert set(old) - set(record.flags(name)) == set()


def changes(old, new, path=""):
    """The keys of `old` that `new` lacks, and the counts and point estimates that differ.

    Wording, limits and judgements may improve, and have their own tests.
    """
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - {"cautions", "verdicts", "conclusions"}:
            inner = f"{path}.{key}"
            yield from changes(old[key], new[key], inner) if key in new else [inner]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for position, pair in enumerate(zip(old, new, strict=True)):
            yield from changes(*pair, f"{path}.{position}")
    elif isinstance(old, dict | list) or (
        FIGURE.search(path) and new != pytest.approx(old, rel=1e-9)
    ):
        yield path


@pytest.mark.parametrize("name", RUNS)
def test_exit_codes_keys_and_estimates(name):
    command = RUNS[name]["command"]
    # Its patients repeat. Before 0.3.0, they were taken as independent without --cluster.
    took_none = name.startswith(("0.1.", "0.2.")) and "--cluster" not in command
    none = " --cluster none" * ("study.csv" in command and took_none)
    changed = [*changes(RUNS[name], now := record.outcome(command + none))]
    if name == "0.2.0 studies":
        # The model is now bivariate, which moves the pooled estimates a little.
        for metric, old in RUNS[name]["document"]["metrics"].items():
            assert now["document"]["metrics"][metric]["value"] == pytest.approx(old["value"], 0.03)
        changed = [p for p in changed if not re.fullmatch(r"\.document\.metrics\.\w+\.value", p)]
    assert changed == []


def test_a_change_is_noticed():
    old = {"exit": 0, "a": [1], "b": {"c": None}, "metrics": {"f1": {"value": 0.5}}, "text": "x"}
    new = {"exit": 1, "a": [], "b": {"d": 1}, "metrics": {"f1": {"value": 0.5001}}, "text": "y"}
    assert sorted(changes(old, new)) == [".a", ".b.c", ".exit", ".metrics.f1.value"]


@pytest.mark.parametrize("name", [name for name, run in RUNS.items() if run["document"]])
def test_stored_reports_are_valid_against_todays_schema(name):
    assert validate(RUNS[name]["document"])["schema"] == 1
