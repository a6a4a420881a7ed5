"""--explain. Each working is worked out again here, from nothing but its text."""

import ast
import math
import operator
import re
import shlex

import docx
import openpyxl
import pytest

import fourfold as ff
from tests.documents import PRED, ROOT, SMEAR, SMEAR_FLAGS, TRUTH, validate

RECALL = "TP / (TP + FN) = 190 / (190 + 10) = 95.0%"
OPERATIONS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: a / b if b else math.inf if a else math.nan,
    ast.Pow: operator.pow,
}
NUMBERS = r"[\d,.()+−×/√² ]+"


def worked_out(numbers):
    def value(node):
        if isinstance(node, ast.BinOp):
            return OPERATIONS[type(node.op)](value(node.left), value(node.right))
        return math.sqrt(value(node.args[0])) if isinstance(node, ast.Call) else node.value

    signs = str.maketrans({",": "", "−": "-", "×": "*", "²": "**2", "√": "sqrt"})
    return value(ast.parse(numbers.translate(signs), mode="eval").body)


def check_the_arithmetic(markdown):
    """The number of equations, each of which must round to its own value."""
    found = re.findall(rf" = ({NUMBERS}) = (-?[\d,.]+)(%?)$", markdown, re.M)
    for numbers, shown, percent in found:
        half = 0.5 * 10 ** -len(shown.partition(".")[2])
        exact = worked_out(numbers) * (100 if percent else 1)
        assert abs(exact - float(shown.replace(",", ""))) <= half * (1 + 1e-9), numbers
    return len(found)


def flat(text):
    return " ".join(text.split())


def test_it_is_only_there_when_asked_for(cli):
    assert "(190 + 10)" not in cli("evaluate", *SMEAR_FLAGS).out
    assert "working" not in ff.from_counts(**SMEAR).to_dict()
    out = cli("evaluate", *SMEAR_FLAGS, "--explain").out
    assert f"Recall = {RECALL}\n  Among the truly positive cases, it finds 95.0%." in out
    assert "2 × 190 / (2 × 190 + 210 + 10) = 63.3%" in out
    assert "The F-measure is the harmonic mean of recall and precision" in out
    assert max(map(len, out.splitlines())) <= 80


def test_every_format_has_it(tmp_path):
    result = ff.from_counts(**SMEAR, explain=True)
    assert RECALL in result.render("markdown")
    assert RECALL in result.render("html")
    for name in ("report.docx", "report.xlsx"):
        result.save(tmp_path / name)
    assert f"Recall = {RECALL}" in [
        p.text for p in docx.Document(tmp_path / "report.docx").paragraphs
    ]
    rows = openpyxl.load_workbook(tmp_path / "report.xlsx").worksheets[0].values
    assert f"Recall = {RECALL}" in [row[0] for row in rows]
    (table,) = validate(result.to_dict())["working"]
    assert table["cells"] == SMEAR
    assert table["metrics"]["precision"] == {
        "formula": "TP / (TP + FP)",
        "numbers": "190 / (190 + 210)",
        "value": 0.475,
        "sentence": "When it raises an alert, it is right 47.5% of the time.",
    }


@pytest.mark.parametrize(
    ("vocabulary", "lang", "expected"),
    [
        ("clinical", "en", "Specificity = TN / (TN + FP) = 3,590 / (3,590 + 210) = 94.5%"),
        ("agreement", "en", "NPA = d / (d + b) = 3,590 / (3,590 + 210) = 94.5%"),
        ("ml", "fr", "Rappel = VP / (VP + FN) = 190 / (190 + 10) = 95,0 %"),
        ("clinical", "fr", "VPN = VN / (VN + FN) = 3 590 / (3 590 + 10) = 99,7 %"),
        ("agreement", "fr", "Concordance positive = a / (a + c) = 190 / (190 + 10) = 95,0 %"),
    ],
)
def test_every_vocabulary_and_language(vocabulary, lang, expected):
    text = flat(ff.from_counts(**SMEAR, explain=True, vocabulary=vocabulary).render(lang=lang))
    assert expected in text
    plain = flat(ff.from_counts(**SMEAR, vocabulary=vocabulary).render(lang=lang))
    assert re.findall(r"type (I+)", plain) == ([] if vocabulary == "agreement" else ["I", "II"])


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("--tp 190 --fp 210 --fn 10 --tn 3590 --beta 0.5 --cost-fn 12.5", "(12.5 × 10 + 1 × 210)"),
        ("--tp 190 --fp 210 --fn 10 --tn 3590 --prevalence 0.5%", "475 / (475 + 5,498.7) = 8.0%"),
        ("--tp 7 --fp 2 --fn 3 --tn 8 --prevalence 1/3 --prevalence 3e-6", "of 33.33%"),
        ("--tp 999999 --fp 1 --fn 1 --tn 123456789012345", "123,456,789,012,345 + 1"),
        ("--recall 99% --specificity 95% --prevalence 1/1000", "99 / (99 + 4,995) = 1.9%"),
        ("--recall 99% --specificity 95% --prevalence 1% --prevalence 50%", "495 / (495 + 25)"),
        ("reviews.csv --truth fraud --pred flagged --partly-labelled", "counts are estimates"),
        ("studies.csv --study study", "for the typical study. Out of"),
        ("compare models.csv --truth churn --score forest --baseline-score tree", "tree: The w"),
        ("rank models.csv --truth churn --score forest --score tree", "forest: The working"),
        ("threshold models.csv --truth churn --score forest --optimize f1", "from resampling"),
        ("../tests/data/field/skips_the_ill.csv --count n", "working, with each missing answer as"),
        ("../tests/data/field/skips_the_ill.csv --count n", "with a yes or a no are counted"),
        ("models.csv --truth churn --score forest", "threshold of 0.5, which nobody chose"),
        ("classes birds.csv --truth bird --pred heard", "against the rest"),
    ],
)
def test_every_working_gives_its_value(cli, monkeypatch, command, said):
    monkeypatch.chdir(ROOT / "examples")
    run = cli(*shlex.split(command), "--explain", "--format=markdown")
    assert run.code == 0, run.err
    assert said in flat(run.out)
    assert check_the_arithmetic(run.out) >= 15
    assert "no working" not in run.out


def test_small_weights_get_the_decimals_that_they_need():
    weights = [0.00123 * (1 + at % 3) for at in range(20)]
    result = ff.evaluate(TRUTH, PRED, weight=weights, explain=True)
    text = result.render("markdown")
    assert "The counts are sums of weights." in text
    assert check_the_arithmetic(text) == 18
    # The seven found weigh 13 units, and the three missed 6.
    numbers = validate(result.to_dict())["working"][0]["metrics"]["recall"]["numbers"]
    assert worked_out(numbers) == pytest.approx(13 / 19, abs=5e-4)


def test_repeats_of_a_cross_validation_are_averaged():
    rows = {"y": TRUTH * 2, "p": [*PRED, 0, *PRED[1:]], "k": [0, 1] * 20, "r": [0] * 20 + [1] * 20}
    result = ff.evaluate("y", "p", data=rows, fold="k", repeat="r", explain=True)
    assert "6.5 / (6.5 + 3.5) = 65.0%" in result.render("markdown")
    assert check_the_arithmetic(result.render("markdown")) == 18


def test_an_undefined_figure_shows_its_empty_denominator():
    text = flat(ff.from_counts(tp=0, fp=0, fn=5, tn=9, explain=True).render())
    assert "0 / (0 + 0) = undefined It has no value: it raised no alert." in text


@pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
def test_a_withheld_figure_has_no_numbers():
    path = ROOT / "examples/reviews.csv"
    with pytest.warns(ff.CautionWarning):
        result = ff.evaluate("fraud", "flagged", data=path, explain=True, prevalence=0.01)
    (table,) = validate(result.to_dict())["working"]
    assert (table["metrics"]["recall"]["numbers"], table["metrics"]["recall"]["value"]) == (
        None,
    ) * 2
    assert "Recall: withheld It has no value: see the caution above." in flat(result.render())


@pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
def test_what_the_cells_do_not_give_is_left_out():
    rows = {"y": [*TRUTH, None, None], "p": [*PRED, 1, 0], "loss": [5] * 22}
    result = ff.evaluate("y", "p", data=rows, cost_fn_column="loss", missing="drop", explain=True)
    metrics = result.to_dict()["working"][0]["metrics"]
    # 10 alerts in 22 rows, where the cells would give 9 in 20.
    assert metrics["alert_rate"]["value"] == pytest.approx(10 / 22)
    assert [name for name, each in metrics.items() if not each["numbers"]] == ["alert_rate", "cost"]
    assert "does not follow from these four counts alone" in metrics["cost"]["sentence"]


def test_scores_without_a_threshold_have_none():
    result = ff.evaluate(TRUTH, score=[*range(20, 0, -1)], explain=True)
    assert "There is no working" in result.render()
    assert validate(result.to_dict())["working"] == []
