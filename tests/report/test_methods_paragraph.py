"""The Methods paragraph covers every figure that its report quotes, whatever the question."""

import html
import re
import shlex

import pytest

from tests.documents import ROOT

ALARMS = "alarms.csv --truth=fire --score=p"
COUNTS = "--tp=190 --fp=210 --fn=10 --tn=3590"
BIRDS = "classes birds.csv --truth=bird --pred=heard"
RATE = "rate judge_verdicts.csv --pred=judge --validation=judge_validation.csv --positive=unsafe"
COMMANDS = [
    f"evaluate {COUNTS} --vocabulary=clinical",
    f"evaluate {COUNTS} --vocabulary=clinical --prevalence=1% --intervals=classic --beta=2",
    f"evaluate {COUNTS} --vocabulary=agreement",
    "evaluate --recall=0.9 --specificity=0.8 --prevalence=10%",
    f"evaluate {ALARMS} --vocabulary=clinical --metric=recall@fpr=1% --cost-fn=9",
    f"evaluate {ALARMS} --threshold=0.1 --by=building --reference=flats --vocabulary=clinical",
    "evaluate eyes.csv --truth=disease --pred=camera --cluster=patient --vocabulary=clinical",
    "evaluate reviews.csv --truth=fraud --pred=flagged --partly-labelled --vocabulary=clinical",
    "evaluate studies.csv --study=study --vocabulary=clinical",
    f"compare {ALARMS} --baseline-score=p_old --by=building --vocabulary=clinical",
    f"threshold {ALARMS} --cost-fn=200 --prevalence=1% --vocabulary=clinical",
    "rank models.csv --truth=churn --score=tree --score=linear --score=forest --require=npv>=0.5",
    f"{BIRDS} --vocabulary=clinical --by=habitat",
    "classes tickets.csv --truth=team --pred=new --baseline=old",
    f"{RATE} --by=topic",
    f"evaluate {ALARMS} --cutoff=0.01 --cutoff=0.2 --by=building",
    f"evaluate {ALARMS} --score-type=probability --metric=net_benefit@threshold=10%",
    f"zones {ALARMS}",
    f"compare {ALARMS} --threshold=0.02 --baseline-score=p_old --baseline-threshold=0.02 --combine",
    f"{BIRDS} --order=wren,robin,starling,thrush,blackbird",
    "plan --recall=0.9 --roc-auc=0.8 --margin=0.05 --require=recall>=0.8 --prevalence=10%",
    "evaluate readers.csv --truth=lesion --pred=call --reader=reader --cluster=scan",
]
# A word that the paragraph must have, for each method that the JSON names.
WORDS = {
    "wilson": "Wilson",
    "clopper_pearson": "Clopper",
    "wilson_mapped": "Jaccard",
    "koopman": "Koopman",
    "koopman_bayes": "through Bayes",
    "newcombe": "Newcombe",
    "dirichlet": "Dirichlet",
    "delong_newcombe": "DeLong",
    "gamma": "gamma",
    "sandwich": "sandwich",
    "profile_score": "profiled",
}
# A count is no estimate.
FIGURE = re.compile(r"[-+<]?\d+\.\d")


@pytest.fixture
def report(cli, monkeypatch, tmp_path):
    """The tables of a command's page, as rows of texts; its Methods paragraph; and its JSON."""
    monkeypatch.chdir(ROOT / "examples")

    def run(command):
        path = tmp_path / "a.html"
        document = cli(*shlex.split(command), "--format=json", "-o", path).json
        page = path.read_text(encoding="utf-8")
        page = re.sub(r'<section class="ff-explore">.*?</section>', "", page, flags=re.S)
        tables = [
            [
                [text_of(cell) for cell in re.findall(r"<t[hd]\b.*?</t[hd]>", row, re.S)]
                for row in re.findall(r"<tr>.*?</tr>", table, re.S)
            ]
            for table in re.findall(r"<table.*?</table>", page, re.S)
        ]
        methods = re.search(r"<h2>Methods</h2>\s*(<p.*?</p>)", page, re.S)[1]
        return tables, text_of(methods), document

    return run


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def measures_in(tables):
    """The names of the rows of measures, and of the columns that hold intervals."""
    for header, *rows in tables:
        if header[0] == "Measure":
            yield from (row[0] for row in rows if any(map(FIGURE.match, row[1:])))
        elif header[0] in ("Group", "Class", "Study", "Cut-off", "Score"):
            columns = zip(header, *rows, strict=True)
            titles = (title for title, *cells in columns if any(" to " in c for c in cells))
            yield from (title for title in titles if title not in ("Ratio", "Gap"))


@pytest.mark.parametrize("command", COMMANDS)
def test_every_measure_and_method_is_named(report, command):
    tables, methods, document = report(command)
    names = {name.partition(" (")[0].lower() for name in measures_in(tables)}
    assert [name for name in names if name not in methods.lower()] == []
    # A method that has no name would appear under its identifier.
    assert not re.search(r"(use|;) [a-z]+(_[a-z]+)* \(", methods)
    if any("p-value" in header for header, *_rows in tables):
        assert "p-values come from" in methods
    if "--vocabulary=clinical" in command and command.startswith(("evaluate", "threshold")):
        used = {each.get("method") for each in document["metrics"].values()}
        assert [WORDS[each] for each in used & WORDS.keys() if WORDS[each] not in methods] == []


def test_each_measure_is_beside_its_own_method(report):
    _tables, methods, _document = report(f"evaluate {ALARMS} --vocabulary=clinical --beta=2")
    for method, measure in {
        "Wilson's score method": "accuracy",
        "Jaccard index": "F1",
        "Newcombe's hybrid score method": "Youden",
        "gamma method": "Brier score",
        "logit interval and Wilson's": "average precision",
        "sandwich variances": "calibration slope",
    }.items():
        assert re.search(rf"{method} \([^;]*{measure}", methods), method
    assert "average PPV" not in methods


def test_a_plan_has_its_goals_and_its_command(cli):
    flags = "--recall=0.9", "--margin=0.05", "--require=recall>=0.8", "--power=0.9"
    page = html.unescape(cli("plan", *flags, "--format=html").out)
    assert "recall, with a margin of 5% (expected: 90%)" in page.partition("<h2>Methods")[2]
    again = shlex.split(re.search(r"<pre>fourfold (.*)</pre>", page)[1])
    assert cli(*again, "--format=json").json == cli("plan", *flags, "--format=json").json


def test_a_ranking_names_the_method_of_its_gaps(report):
    _tables, methods, _document = report(
        "rank models.csv --truth=churn --score=tree --score=linear --score=forest"
    )
    assert "differences use DeLong's method (ROC AUC)" in methods
