"""What editors, type checkers and programs see."""

import inspect
import pickle
import pydoc
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from mypy import api as mypy

import fourfold as ff
from tests.documents import DATA, ROOT, SMEAR
from tests.metric_names import METRICS
from tests.results import comparison, evaluation

FUNCTIONS = [ff.evaluate, ff.from_counts, ff.choose_threshold, ff.compare, ff.plan, ff.true_rate]
FUNCTIONS += [ff.evaluate_classes, ff.rank]
ONLY_IN_PYTHON = ("data", "counts", "model", "baseline_model", "cv", "n_jobs")


@pytest.mark.parametrize("function", FUNCTIONS)
def test_the_signature_and_the_help_have_every_option_of_the_table(function):
    options = function.options
    aliases = [alias for each in options.values() for alias in each.aliases]
    keywords = inspect.signature(function).parameters.keys() - {*ONLY_IN_PYTHON, *aliases}
    assert keywords == options.keys()
    shown = pydoc.render_doc(function)
    assert [name for name in options if f"\n    {name}: " not in shown] == []
    assert "level: float | str | None = 0.95\n        Confidence level." in shown
    assert "--" not in shown.partition("--------")[2]


def test_mypy_knows_every_metric_and_no_other(tmp_path, monkeypatch):
    lines = ["import fourfold as ff", "r = ff.compare([1], [1], baseline=[1]).groups[0].candidate"]
    lines += [f"{name}: ff.Estimate = r.{name}" for name in METRICS]
    lines += ["ok: bool = r.recall > 0.9", "r.recal", "ff.evaluate(levl=0.9)"]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MYPYPATH", str(ROOT / "src"))
    # Reading the libraries' own types would take ten times as long.
    arguments = ["--no-site-packages", "--follow-imports=silent", "-c", "\n".join(lines)]
    errors = [line for line in mypy.run(arguments)[0].splitlines() if ": error:" in line]
    assert [int(error.split(":")[1]) for error in errors] == [len(lines) - 1, len(lines)], errors


def test_differences_are_a_true_mapping():
    differences = ff.compare([1, 1, 0], [1, 1, 0], baseline=[1, 0, 0]).differences
    assert (differences.get("brier"), differences.get("nothing", 7)) == (None, 7)
    assert differences.get("sensibilité") == 0.5
    assert dict(differences) == {**differences} == dict(differences.items())
    with pytest.raises(KeyError) as raised:
        differences["brier"]
    assert isinstance(raised.value, ff.InputError)
    assert (str(raised.value), raised.value.option) == ("brier needs score=.", "score")


def test_cautions_and_requirements():
    result = evaluation(by="site", require_each="recall.value>=0.6", lang="fr")
    found = [(r.group, r.metric, r.bound, r.estimate.value, r.outcome) for r in result.requirements]
    assert found == [
        ({"site": "north"}, "recall", 0.6, 1, "pass"),
        ({"site": "south"}, "recall", 0.6, 0.5, "fail"),
    ]
    assert result.cautions[0].code == "few_positives"
    # The document has the same messages, less the advice that names a keyword.
    advice = " Pour une autre population, indiquez prevalence=."
    assert [c.message.removesuffix(advice) for c in result.cautions] == [
        c["message"] for c in result.to_dict()["cautions"]
    ]


@pytest.mark.parametrize(
    ("call", "code", "option"),
    [
        (lambda: ff.from_counts(**SMEAR, prevalence=2), "bad_value", "prevalence"),
        (lambda: ff.from_counts(**SMEAR, require="recal>=0.9"), "unknown_metric", "require"),
        (lambda: ff.from_counts(**SMEAR, require="recall=0.9"), "bad_rule", "require"),
        (lambda: ff.from_counts(**SMEAR)["fbeta"], "unavailable_metric", "beta"),
        (lambda: ff.evaluate([1, 2], [1, 2]), "ambiguous_labels", "positive"),
        (lambda: ff.evaluate([1, 0], [1, None], require="f1>=0.5"), "abstention", "missing"),
        (lambda: ff.evaluate([1], [1], threshold=0.5), "conflicting_options", "threshold"),
        (lambda: evaluation(require_each="f1>=0.5"), "missing_option", "by"),
        (lambda: comparison().plot("matrix"), "unknown_chart", None),
        (lambda: ff.plan(recall=0.8, require="recall>=0.9"), "unreachable_goal", "recall"),
    ],
)
def test_an_error_has_a_code_and_the_option_that_settles_it(call, code, option):
    with pytest.raises(ff.InputError) as raised:
        call()
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.option, str(error)) == (code, option, str(raised.value))


def test_the_command_line_runs_on_a_thread_and_leaves_the_warning_filters_alone(cli, monkeypatch):
    with monkeypatch.context() as patch, ThreadPoolExecutor(1) as pool:
        patch.delattr(warnings, "catch_warnings")
        assert pool.submit(cli, "evaluate", DATA / "cases/missing.csv").result().code == 0
