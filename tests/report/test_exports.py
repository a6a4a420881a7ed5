"""What programs and other readers get: cautions, reasons, truth values, commands and plain text."""

import csv
import html
import io
import json
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import fourfold as ff
from tests.systems import pasted, posix_only

STUDY = Path(__file__).parents[1] / "released" / "study.csv"
# Every alert was checked, and 1 all-clear in 20.
UNEVEN = "truth,pred,n,reason\n1,1,90,a\n0,1,10,a\n1,0,5,a\n0,0,45,a\n,0,950,a\n"
OVERRIDE = "\u202e"


@pytest.fixture(autouse=True)
def _quick(tmp_path, monkeypatch, _no_charts):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_caution_that_undermines_goes_to_standard_error_too(cli, write, format, lang):
    command = ["evaluate", write(UNEVEN), "--count", "n", "--lang", lang]
    run, text = cli(*command, "--format", format), cli(*command)
    assert "--partly-labelled" in run.err
    assert "".join(run.err.removeprefix("fourfold:").split()) in "".join(text.out.split())
    assert text.err == ""


def test_one_that_only_advises_does_not(cli):
    run = cli("evaluate", "--tp=2", "--fp=1", "--fn=1", "--tn=90", "--format=json")
    assert (bool(run.json["cautions"]), run.err) == (True, "")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_long_table_says_why_a_figure_is_withheld(write):
    result = ff.evaluate(data=write(UNEVEN), count="n")
    (code,) = (each.code for each in result.cautions if each.undermines)
    rows = {row["metric"]: row for row in csv.DictReader(io.StringIO(result.render("csv")))}
    assert (rows["recall"]["value"], rows["recall"]["reason"]) == ("", code)
    assert (rows["precision"]["value"], rows["precision"]["reason"]) == ("0.9", "")
    for backend in ("pandas", "polars", "arrow"):
        assert str(next(iter(result.to_frame(backend)["reason"]))) == code
    result.save("report.xlsx")
    with zipfile.ZipFile("report.xlsx") as book:
        assert f">{code}<" in book.read("xl/sharedStrings.xml").decode()
    grouped = ff.evaluate(data=write(UNEVEN), count="n", by="reason").to_frame()
    assert (set(grouped["reason"].dropna()), grouped["reason_code"][0]) == ({"a"}, code)


def test_but_has_no_such_column_for_a_figure_that_is_only_undefined():
    assert ff.from_counts(tp=0, fp=0, fn=5, tn=9).to_frame().columns[-1] == "method"


TRUTH, PRED = [1] * 50 + [0] * 60, [1] * 40 + [0] * 70
SCORE = [0.9] * 40 + [0.1] * 70
QUESTIONS = {
    "recall": [
        lambda **rules: ff.from_counts(tp=40, fp=0, fn=10, tn=60, **rules),
        lambda **rules: ff.evaluate(TRUTH, PRED, **rules).at_prevalence(0.1),
        lambda **rules: ff.compare(TRUTH, PRED, baseline=TRUTH, **rules),
        lambda **rules: ff.compare(TRUTH, PRED, baseline=TRUTH, **rules).candidate,
        lambda **rules: ff.rank(TRUTH, {"a": PRED, "b": PRED[::-1]}, **rules),
        lambda **rules: ff.rank(TRUTH, {"a": PRED, "b": PRED[::-1]}, **rules)["a"],
    ],
    "roc_auc": [lambda **rules: ff.evaluate(TRUTH, score=SCORE, **rules)],
    "accuracy": [
        lambda **rules: ff.evaluate_classes(TRUTH, PRED, **rules),
        lambda **rules: ff.choose_threshold(TRUTH, SCORE, optimize="f1", **rules),
    ],
    "rate": [
        lambda **rules: ff.true_rate(alerts=60, total=100, tp=90, fp=5, fn=10, tn=95, **rules)
    ],
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("metric", "ask"), [(m, q) for m, each in QUESTIONS.items() for q in each])
def test_a_result_is_true_only_if_its_rules_pass(metric, ask):
    results = ask(), ask(require=f"{metric}>=0.3"), ask(require=f"{metric}>=0.99")
    assert [*map(bool, results)] == [True, True, False]
    assert [each.to_flat_dict().get("passed") for each in results] == [None, 1.0, 0.0]


def test_an_unproven_rule_is_false_unless_allowed():
    counts = {"tp": 9, "fp": 1, "fn": 1, "tn": 20, "require": "recall>=0.8"}
    assert not ff.from_counts(**counts)
    assert ff.from_counts(**counts, allow_unproven=True)


def test_each_group_has_its_own_truth_value():
    by = ["a"] * 110 + ["b"] * 110
    result = ff.evaluate(TRUTH * 2, TRUTH + PRED[::-1], by=by, require_each="recall>=0.5")
    assert [*map(bool, (result, *result.groups))] == [False, True, False]


def command_in(page):
    return html.unescape(re.search(r">(fourfold [a-z]+ [^<]*)</(pre|code)", page)[1])


@pytest.mark.parametrize(
    "command",
    [
        "evaluate --tp 90 --fp 20 --fn 10 --tn 200 --level 90% --seed 3 --vocabulary clinical",
        "evaluate --recall 0.9 --specificity 0.8 --prevalence 1%",
        "evaluate ./-s.csv --truth ill --pred new --by site --reference north",
        f"evaluate ./-s.csv --truth ill --pred new --missing-value {'x' * 301}",
        "evaluate ./-s.csv --truth ill --score p --threshold by-cost --cost-fn 3",
        "compare ./-s.csv --truth ill --score p --baseline-score p_old --threshold-for p_old=0.3",
        "threshold ./-s.csv --truth ill --score marker --lower-is-positive --cost-fn 3",
        "rank ./-s.csv --truth ill --pred new --pred old --metric f1",
        "classes ./-s.csv --truth ill --pred new",
        "rate --alerts 100 --total 500 --tp 90 --fp 20 --fn 10 --tn 200",
    ],
)
def test_the_command_in_a_french_report_gives_the_same_page_and_document(cli, command):
    columns = ["ill", "new", "old", "p", "p_old", "marker", "site"]
    pd.read_csv(STUDY, usecols=columns).to_csv("-s.csv", index=False)
    first = cli(*command.split(), "--lang=fr", "--format=json", "-o", "first.html")
    page = Path("first.html").read_text(encoding="utf-8")
    again = cli(*pasted(command_in(page))[1:], "--format=json", "-o", "again.html")
    assert (again.code, again.json) == (first.code, first.json)
    assert Path("again.html").read_text(encoding="utf-8") == page


def test_it_has_the_language_that_the_report_was_written_in(monkeypatch):
    result = ff.from_counts(tp=9, fp=1, fn=1, tn=20)
    assert "--lang" not in command_in(result.render("html"))
    assert command_in(result.render("html", lang="fr")).endswith("--lang fr")
    monkeypatch.setenv("LANGUAGE", "fr")
    assert command_in(result.render("html")).endswith("--lang fr")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs Bash")
@posix_only("escapes for them")
def test_a_shell_reads_its_control_characters_back(write):
    label = f"it's\\\x1b[2Jé{OVERRIDE}\x9ba"
    path = write(f"truth,pred\n{label},1\nno,0\n")
    page = ff.evaluate(data=path, positive=label, pred_positive=1).render("html")
    assert command_in(page).isprintable()
    script = "fourfold() { printf '%s\\n' \"$@\"; }; " + command_in(page)
    words = subprocess.run(["bash", "-c", script], capture_output=True).stdout.decode().split("\n")
    assert words[words.index("--positive") + 1] == label


def test_a_threshold_is_named_after_its_score():
    rows = {"ill": [*TRUTH, None, None], "flagged": [*PRED, 0, 0], "risk": [*SCORE, 0.1, 0.1]}
    result = ff.choose_threshold(
        "ill", "risk", data=rows, pred="flagged", partly_labelled=True, optimize="f1"
    )
    assert "<title>Choice of a threshold for risk<" in result.render("html")
    assert set(result.to_frame()["classifier"]) == {"risk"}


def text_of(path):
    if not zipfile.is_zipfile(path):
        return path.read_text(encoding="utf-8")
    with zipfile.ZipFile(path) as archive:
        return "".join(archive.read(n).decode() for n in archive.namelist() if n.endswith(".xml"))


@pytest.mark.parametrize("mistakes", ["wrong.csv", "wrong.tsv", "wrong.xlsx"])
def test_no_format_keeps_a_direction_override(cli, write, mistakes):
    cells = "".join(f"{t},{p},{g}\u2067\n" for t in "01" for p in "01" for g in "ab")
    path = write(f"truth,p{OVERRIDE}\x9b,g{OVERRIDE}\n{cells}", f"d{OVERRIDE}.csv")
    reports = [f"report.{each}" for each in ("csv", "xlsx", "docx", "html", "md", "txt", "json")]
    run = cli(
        *("evaluate", path, "--pred", f"p{OVERRIDE}\x9b", "--by", f"g{OVERRIDE}"),
        *("--title", f"t{OVERRIDE}", "--mistakes", mistakes, *(f"-o{name}" for name in reports)),
    )
    assert run.code == 0
    for name in (*reports, mistakes):
        text = text_of(Path(name))
        assert (name, re.findall("[\u202e\u2067]", text), "u2067" in text) == (name, [], True)
    assert "\x9b" not in text_of(Path("report.csv"))
    assert json.loads(text_of(Path("report.json")))["groups"][0]["key"] == {"g\u202e": "a\u2067"}
