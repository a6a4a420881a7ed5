"""What was written against a release keeps working, and what it stored stays valid."""

import json
from fnmatch import fnmatchcase
from functools import cache

import pytest

from tests.documents import validate
from tests.released import record

SURFACE, RUNS = (
    json.loads((record.HERE / "0.1.0" / name).read_text(encoding="utf-8"))
    for name in ("surface.json", "runs.json")
)
# Results that were corrected since, as patterns of `run.path`. Each has its own test elsewhere.
CORRECTED = [
    f"{estimate}.{key}"
    for estimate in (
        # These were too narrow.
        "*.calibration_intercept",
        "*_weights.*cost",
        # These were wider than they need be.
        "threshold*.objective.expected",
        "*_weights.*average_precision",
        "scores_both_designs.*average_precision",
        "compare_scores_weights.*differences.roc_auc",
    )
    for key in ("low", "high", "p")
] + [
    "compare_scores_weights.*differences.roc_auc.method",
    # The bootstrap drew clusters in the order of their names, so other names gave other figures.
    "threshold_clusters.*.threshold_range.high",
    "threshold_clusters.*.objective.expected.value",
    "threshold_clusters.*.out_of_bag.*",
    # These rested on a threshold of 0.5 that nobody chose.
    *(f"scores{run}.*.verdicts.*.outcome" for run in ("", "_clusters", "_both_designs", "_grid")),
    "compare_scores*.conclusions.*",
    *(f"compare_scores_groups.document.{key}" for key in ("gaps", "weakest.*", "*.group_gap.*")),
    # This caution ignored the stated prevalences.
    "counts_in_use.*.accuracy_no_better_than_majority.*",
    # A chosen threshold is quoted and judged as it will do on new data.
    "threshold*.verdicts.*.rules.*",
    "threshold*.cautions.optimistic.*",
    "threshold*.out_of_bag.value",
    *(
        f"threshold_{run}.document.objective.expected.value"
        for run in ("rules", "unmet", "counts", "lower")
    ),
]


@cache
def today():
    return record.surface()


def assert_accepts_the_same_calls(old, new):
    positional = [parameter for parameter in old if parameter[1] != "KEYWORD_ONLY"]
    assert new[: len(positional)] == positional
    assert [parameter for parameter in old if parameter not in new] == []
    assert [p for p in new if p not in old and p[2] is None] == [], "a new one has no default"


@pytest.mark.parametrize("name", SURFACE["names"])
def test_exported_names_and_their_signatures(name):
    new = today()["names"][name]
    if SURFACE["names"][name] is not None:
        assert_accepts_the_same_calls(SURFACE["names"][name], new)


@pytest.mark.parametrize("owner", SURFACE["members"])
def test_members_of_results(owner):
    old, new = SURFACE["members"][owner], today()["members"][owner]
    assert old.keys() - new.keys() == set()
    for name, parameters in old.items():
        if parameters is not None:
            assert_accepts_the_same_calls(parameters, new[name])


@pytest.mark.parametrize("command", SURFACE["flags"])
def test_flags(command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    assert set(SURFACE["flags"][command]) - set(record.flags(command)) == set()


def changes(old, new, path):
    """The paths at which `new` lacks what `old` has. Objects may gain keys, and cautions codes."""
    if path.endswith(".cautions"):
        old, new = ({c["code"] + "." + c["message"]: c for c in side} for side in (old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - {"version"}:
            inner = f"{path}.{key}"
            yield from changes(old[key], new[key], inner) if key in new else [inner]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for position, pair in enumerate(zip(old, new, strict=True)):
            yield from changes(*pair, f"{path}.{position}")
    elif type(old) is not type(new) or new != (
        pytest.approx(old, rel=1e-9, abs=1e-14) if isinstance(old, float) else old
    ):
        yield path


@pytest.mark.parametrize("name", RUNS)
def test_exit_codes_and_documents(name):
    command = RUNS[name]["command"]
    # Its patients repeat, and were taken as independent unless the command said otherwise.
    none = " --cluster none" * ("study.csv" in command and "--cluster" not in command)
    found = changes(RUNS[name], record.outcome(command + none) | {"command": command}, name)
    assert [p for p in found if not any(fnmatchcase(p, pattern) for pattern in CORRECTED)] == []


def test_a_change_is_noticed():
    old = {"a": [1, 0.5], "b": {"c": None}, "d": 1, "cautions": [{"code": "x", "message": "y"}]}
    new = {"a": [1, 0.5001], "b": {"added": 1}, "d": 1.0, "cautions": []}
    assert sorted(changes(old, new, "r")) == ["r.a.1", "r.b.c", "r.cautions.x.y", "r.d"]


@pytest.mark.parametrize("name", [name for name, run in RUNS.items() if run["document"]])
def test_stored_reports_are_valid_against_todays_schema(name):
    assert validate(RUNS[name]["document"])["schema"] == 1
