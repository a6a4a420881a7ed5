"""`fourfold FILE` on synthetic files of the kinds that people have.

Each yes/no file holds 54 true positives, 18 false alarms, 24 misses and 222 true negatives.
"""

import io
import sys

import numpy as np
import pandas as pd
import pytest

from tests.systems import pasted

COUNTS = {"tp": 54, "fp": 18, "fn": 24, "tn": 222}
Y, P = np.repeat([1, 0, 1, 0], [*COUNTS.values()]), np.repeat([1, 0], [72, 246])
S = np.round(P / 2 + np.random.default_rng(0).random(318) * 0.49, 3)
FEW = np.arange(318) >= 313
# Of 158 cases, 126 are on the diagonal.
MATRIX = np.array([[41, 8, 8], [3, 43, 2], [8, 3, 42]])
T, G = (np.repeat(each.ravel(), MATRIX.ravel()) for each in np.indices((3, 3)))
TREES = np.array(["ash", "elm", "oak"])
STUDIES = {"TP": [50, 30, 20], "FP": [3, 9, 2], "FN": [5, 12, 1], "TN": [90, 70, 40]}


def words(values, positive, negative):
    return np.where(values == 1, positive, negative)


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(columns, name="a.csv", **options):
        if isinstance(columns, str):
            (tmp_path / name).write_text(columns, encoding="utf-8")
        else:
            pd.DataFrame(columns).to_csv(name, index=False, **options)
        return name

    return save


def proposed(run):
    """The words of the command that a refusal ends with."""
    assert run.code == 2
    program, *arguments = pasted(run.err.splitlines()[-1])
    assert program == "fourfold"
    return arguments


@pytest.mark.parametrize(
    "columns",
    [
        {"y_test": Y, "y_hat": P},
        {"Gold Label": Y, "predictedLabel": P},
        {"VÉRITÉ": Y, "Classe prédite": P},
        {"y": Y, "proba": S},
        {"target": Y, "prob_0": 1 - S, "prob_1": S},
        {"y_true": Y, "y_pred": S},
        {"y_true": Y, "y_pred": P, "proba": [f"[{1 - s}, {s}]" for s in S]},
        {"y_true": Y, "y_pred": P, "proba": S, "prob": S},
        {"churn": Y, "predicted_churn": P},
        {"true_fraud": Y, "fraud_pred": P, "correct": Y == P},
        {"gold": words(Y, "spam", "not_spam"), "pred": words(P, "spam", "not_spam")},
        {"truth": words(Y, "infection", "pas d'infection"), "pred": P},
        {"truth": Y, "pred": words(P, "Tumour", "No tumour")},
        {"truth": words(Y, "maligne", "bénigne"), "pred": words(P, "oui", "non")},
    ],
    ids=",".join,
)
def test_what_has_one_reading_is_answered_at_once(cli, saved, columns):
    found = cli(saved(columns), "--format", "json").json
    assert (found["counts"], found["input"]["guessed"]["question"]) == (COUNTS, "evaluate")


@pytest.mark.parametrize(
    ("columns", "flags"),
    [
        ({"biopsy": Y, "smear": P}, "--truth biopsy --pred smear"),
        ({"Sex": words(FEW, "m", "f"), "Survived": Y, "Predicted": P}, "--truth Survived"),
        ({"id": range(318), "is_fraud": Y, "fraud_risk": S}, "--score fraud_risk"),
        ({"obs": words(Y, "M", "B"), "pred": words(P, "M", "B")}, "--positive M"),
        ({"truth": 2 - Y, "pred": 2 - P}, "--positive 1"),
        (
            {"human": words(Y, "unsafe", "safe"), "judge": words(P, "unsafe", "safe")},
            "--truth human --pred judge --positive unsafe",
        ),
        (
            {"truth": words(Y, "not valid", "valid"), "pred": words(P, "not valid", "valid")},
            "--positive not valid",
        ),
        ({"label": P, "ground_truth": Y, "score": S}, "--truth ground_truth"),
        ({"label": Y, "true_label": Y, "pred": P, "correct": (Y == P) * 1}, "--truth true_label"),
        ({"expected": Y, "actual": P, "score": (Y == P) * 1}, "--truth expected --pred actual"),
        ({"target": Y, "output": P, "score": (Y == P) * 1}, "--truth target --pred output"),
        ({"truth": words(Y, "spam", "ham"), "p_ham": 1 - S, "p_spam": S}, "--score p_spam"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_the_rest_takes_the_one_command_that_is_printed(cli, saved, columns, flags):
    command = proposed(cli(saved(columns), "--format", "json"))
    assert command[:2] == ["evaluate", "a.csv"]
    assert flags in " ".join(command)
    assert cli(*command).json["counts"] == COUNTS


@pytest.mark.parametrize(
    ("columns", "flag"),
    [
        ({"truth": np.where(FEW, "unknown", Y), "pred": P}, "--unknown-truth"),
        ({"truth": np.where(FEW, 99, Y), "pred": P}, "--unknown-truth"),
        ({"truth": Y, "pred": np.where(FEW, "douteux", P)}, "--pred-indeterminate"),
    ],
)
def test_a_doubtful_label_is_no_third_class(cli, saved, columns, flag):
    command = proposed(cli(saved(columns), "--format", "json"))
    assert flag in command
    assert cli(*command).json["counts"] == COUNTS | {"tn": 217}


@pytest.mark.parametrize(("encoding", "separator"), [("cp1252", ";"), ("utf-16", "\t")])
def test_all_that_is_missing_is_named_at_once(cli, saved, encoding, separator):
    columns = {"Biopsie": words(Y, "lésé", "sain"), "Frottis": words(P, "oui", "non")}
    run = cli(saved(columns, sep=separator, encoding=encoding), "--format", "json")
    *messages, _lead, _command = run.err.splitlines()
    assert len(messages) == 3
    assert cli(*proposed(run)).json["counts"] == COUNTS


def test_two_columns_that_could_be_swapped_are_left_to_fill_in(cli, saved):
    run = cli(saved({"a": Y, "b": P}))
    assert "Fill in" in run.err
    assert proposed(run)[2:6] == ["--truth", "COLUMN", "--pred", "COLUMN"]


@pytest.mark.parametrize(
    "columns",
    [
        {"y": Y, "class": 1 - Y, "pred": P},
        {"outcome": Y, "biopsy": P, "predicted": P},
        {"true_label": Y, "gold": P, "pred": P},
        {"truth": Y, "pred_label": P, "pred_class": Y},
        {"a": Y, "a_pred": P, "b": P, "b_pred": Y},
        {"truth": words(Y, "non-negative", "negative"), "pred": P},
        {"truth": np.where(FEW, "yse", words(Y, "yes", "no")), "pred": words(P, "yes", "no")},
        {"truth": np.where(FEW, 9, Y), "pred": np.where(FEW, 9, P)},
        {"truth": Y, "pred": np.where(FEW, 0.5, P)},
        {"actual": [3, 4, 10, 22, 7, 3], "predicted": [3, 4, 10, 20, 9, 4]},
        {"split": words(FEW, "test", "train"), "truth": Y, "pred": P},
        {"test": ["CT", "MRI", "PET"], **STUDIES},
    ],
    ids=",".join,
)
def test_two_readings_are_never_guessed_between(cli, saved, columns):
    run = cli(saved(columns))
    assert (run.code, run.out) == (2, "")


def test_a_named_column_is_not_moved_to_another_option(cli, saved):
    run = cli(saved({"truth": Y, "p": S}), "--pred", "p")
    assert proposed(run)[2:4] == ["--score", "p"]
    assert "--pred" not in proposed(run)


def test_a_mistyped_column_is_put_right_in_the_command(cli, saved):
    run = cli("evaluate", saved({"biopsy": Y, "smear": P}), "--truth", "biospy", "--pred", "smear")
    assert proposed(run)[2:6] == ["--truth", "biopsy", "--pred", "smear"]


def test_other_commands_get_their_own_proposals(cli, saved):
    path = saved({"biopsy": Y, "new_test": P, "old_test": Y * P})
    assert " ".join(proposed(cli("compare", path))[2:8]) == (
        "--truth biopsy --pred new_test --baseline old_test"
    )
    assert proposed(cli(path))[0] == "rank"


@pytest.mark.parametrize(
    ("answers", "truths", "arguments"),
    [
        ({"id": range(318), "target": S}, {"id": range(318), "target": Y}, "solution.csv a.csv"),
        ({"id": range(318), "target": P}, {"id": range(318), "target": Y}, "a.csv solution.csv"),
        ({"n°": range(318), "test": P}, {"ref": range(318), "is": Y}, "a.csv solution.csv"),
        ({"id": range(318), "x": P}, {"id": range(318), "z": Y}, "a.csv --truth-file solution.csv"),
    ],
)
def test_two_files_are_proposed_as_a_join(cli, saved, answers, truths, arguments):
    saved(answers), saved(pd.DataFrame(truths)[::-1], "solution.csv")
    command = proposed(cli(*arguments.split(), "--format", "json"))
    assert cli(*command).json["counts"] == COUNTS


@pytest.mark.parametrize(
    "document",
    [
        "[[222, 18], [24, 54]]",
        '{"accuracy": 0.87, "labels": ["yes", "no"], "confusion_matrix": [[54, 24], [18, 222]]}',
        '{"run": {"classes": [1, 0], "cm": [\n[54,\n24],\n[18,\n222]]}}',
    ],
)
def test_a_matrix_in_json(cli, saved, document):
    command = proposed(cli(saved(document, "metrics.json"), "--format", "json"))
    assert cli(*command).json["counts"] == COUNTS


@pytest.mark.parametrize("command", [[], ["evaluate"]])
def test_the_rows_of_several_models_are_not_added_up(cli, saved, command):
    columns = {"id": [*range(318)] * 2, "model": np.repeat(["a", "b"], 318)}
    path = saved(columns | {"truth": np.r_[Y, Y], "pred": np.r_[P, Y]})
    found = cli(*proposed(cli(*command, path, "--format", "json"))).json
    assert [each["name"] for each in found["classifiers"]] == ["b", "a"]
    assert cli(*command, path, "--cluster", "id").code == 0
    other_cases = saved(columns | {"truth": np.r_[Y, Y[::-1]], "pred": np.r_[P, P[::-1]]})
    assert cli(*command, other_cases, "--format", "json").json["counts"]["tp"] == 108


def test_nor_are_two_runs_on_the_same_cases(cli, saved):
    order = np.random.default_rng(0).permutation(318)
    runs = [
        saved({"truth": Y[order], "pred": p[order]}, n) for n, p in (("a.csv", P), ("b.csv", Y))
    ]
    assert "several runs" in cli(*runs).err
    assert cli("evaluate", *runs).code == 0


def test_the_last_table_of_a_log_is_proposed(cli, saved):
    log = "train\n[[900 10]\n [20 300]]\n\ntest\n[[222 18]\n [24 54]]\n"
    command = proposed(cli(saved(log, "log.txt"), "--format", "json"))
    assert cli(*command).json["counts"] == COUNTS


def test_a_proposal_writes_nothing(cli, saved, tmp_path):
    command = proposed(cli(saved({"biopsy": Y, "smear": P}), "--mistakes", "m.csv", "-o", "r.md"))
    assert [each.name for each in tmp_path.iterdir()] == ["a.csv"]
    assert cli(*command).code == 0
    assert len(pd.read_csv("m.csv")) == 18 + 24


@pytest.mark.parametrize(
    "names", [TREES, np.array([-1, 0, 1]), np.array(["neg", "neutral", "pos"])]
)
def test_many_classes_choose_their_question(cli, saved, names):
    path = saved({"label": names[T], "prediction": names[G]})
    found = cli(path, "--format", "json").json
    assert (found["kind"], found["metrics"]["accuracy"]["value"]) == ("classes", 126 / 158)
    assert "more than two classes" in " ".join(cli(path).out.split())
    assert cli("evaluate", path).code == 2


def test_an_option_for_two_classes_keeps_the_question(cli, saved):
    path = saved({"label": TREES[T], "prediction": TREES[G]})
    assert cli(path, "--prevalence", "5%").code == 2
    found = cli(path, "--positive", "ash", "--one-vs-rest", "--format", "json").json
    assert found["counts"] == {"tp": 41, "fp": 11, "fn": 16, "tn": 90}


def test_a_score_for_each_class_is_proposed(cli, saved):
    scores = {f"prob_{tree}": 0.1 + 0.7 * (at == G) + T / 1e3 for at, tree in enumerate(TREES)}
    command = proposed(
        cli(saved({"species": TREES[T], **scores}), "--truth=species", "--format=json")
    )
    assert cli(*command).json["metrics"]["accuracy"]["value"] == 126 / 158


def test_standard_input_is_read_again_for_another_question(cli, monkeypatch):
    text = pd.DataFrame({"truth": T, "pred": G}).to_csv(index=False)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert cli("-", "--format", "json").json["cases"] == 158


@pytest.mark.parametrize(
    ("names", "are_pooled"),
    [
        ({"Author": ["A", "B", "C"], "Year": [2001, 2002, 2009]}, True),
        ({"source": ["Aa 2001", "Bb et al. (1999)", "Cc 2003a"]}, True),
        ({"month": ["January 2024", "March 2024", "May 2024"]}, False),
    ],
)
def test_a_table_of_studies_is_pooled(cli, saved, names, are_pooled):
    path = saved(names | STUDIES)
    assert ("between_studies" in cli(path, "--format", "json").json) == are_pooled
    assert ("taken to name studies" in " ".join(cli(path).out.split())) == are_pooled
    assert "between_studies" not in cli("evaluate", path, "--format", "json").json


def test_flags_may_come_first_and_a_slip_is_no_file(cli, saved):
    path = saved({"a": Y, "b": P})
    assert cli("--truth", "a", "--pred", "b", "--format", "json", path).json["counts"] == COUNTS
    assert 'Did you mean "evaluate"?' in cli("evalute", path).err


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def at_a_terminal(monkeypatch, capsys):
    def type_in(replies):
        monkeypatch.delenv("CI", raising=False)
        monkeypatch.setattr(sys, "stdin", Terminal(replies))
        monkeypatch.setattr(sys.stderr, "isatty", lambda: True)

    return type_in


def test_a_person_at_the_terminal_is_asked(cli, saved, at_a_terminal):
    path = saved({"first": words(Y, "ill", "well"), "second": P})
    at_a_terminal("what?\na\nSecond\n\n")
    run = cli(path)
    assert (run.code, "(54 of 78)" in run.out) == (0, True)
    assert "fourfold evaluate a.csv --truth first --pred second --positive ill" in run.err


@pytest.mark.parametrize("more", [["--format", "text"], ["--require", "recall>=0.5"], ["CI"]])
def test_a_program_is_never_asked(cli, saved, at_a_terminal, monkeypatch, more):
    at_a_terminal("\n\n\n")
    if more == ["CI"]:
        monkeypatch.setenv("CI", "true")
    assert cli(saved({"biopsy": Y, "smear": P}), *more[: 2 * (len(more) - 1)]).code == 2
    assert sys.stdin.read() == "\n\n\n"


def test_no_reply_ends_with_the_command(cli, saved, at_a_terminal):
    at_a_terminal("")
    assert "--truth" in proposed(cli(saved({"biopsy": Y, "smear": P})))


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize(
    "command",
    ["", "evaluate", "compare", "threshold", "zones", "rate", "classes", "rank", "slices", "plan"],
)
def test_the_short_help_is_one_screen(cli, command, lang):
    short, full = (cli(*command.split(), flag, "--lang", lang).out for flag in ("-h", "--help"))
    assert len(short.splitlines()) <= 24 < len(full.splitlines())
    assert "\n  fourfold " in short
