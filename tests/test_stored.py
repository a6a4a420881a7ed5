"""Stored reports open whole and as they were. The JSON itself is the reference."""

import csv
import io
import json
import math
import re
import shlex
import subprocess
import sys
import warnings
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import fourfold as ff

RELEASED = Path(__file__).parent / "released"
OLD = {
    f"{path.parent.name}-{name}": run
    for path in sorted(RELEASED.glob("*/runs.json"))
    for name, run in json.loads(path.read_text(encoding="utf-8")).items()
    if run["document"]
}
SMEAR = {"tp": 190, "fp": 210, "fn": 10, "tn": 3590}


def synthetic(n=600):
    random = np.random.default_rng(1)
    ill = random.random(n) < 0.3
    new = np.clip(random.normal(0.3 + 0.35 * ill, 0.18), 0.01, 0.99).round(3)
    old = np.clip(new + random.normal(0, 0.15, n), 0.01, 0.99).round(3)
    bird = random.choice([*"abc"], n)
    return {
        "ill": ill.astype(int),
        "new": new,
        "old": old,
        "a": (new > 0.5).astype(int),
        "b": (old > 0.5).astype(int),
        "shy": np.where(ill & (random.random(n) < 0.4), np.nan, new > 0.5),
        "checked": np.where((new > 0.5) | (random.random(n) < 0.3), ill, np.nan),
        "site": random.choice(["north", "south"], n),
        "day": [f"2024-0{1 + at % 4}-1{at % 9}" for at in range(n)],
        "bird": bird,
        "heard": np.where(random.random(n) < 0.8, bird, random.choice([*"abc"], n)),
        "guessed": np.where(random.random(n) < 0.6, bird, random.choice([*"abc"], n)),
        "reader": np.arange(n) % 3,
        "case": np.arange(n) // 3,
        "sick": np.repeat(ill[: n // 3], 3).astype(int),
    }


DATA = synthetic()


def on_data(function, truth="ill", **options):
    return lambda: function(truth, data=DATA, **options)


TODAY = {
    "counts": lambda: ff.from_counts(**SMEAR, prevalence="1%", cost_fn=9, require="ppv>=0.6"),
    "infinite": lambda: ff.from_counts(tp=5, fp=0, fn=0, tn=9),
    "rates": lambda: ff.from_rates(recall=0.9, specificity=0.8, prevalence=0.02),
    "score": on_data(ff.evaluate, score="new", metric="recall@fpr=5%"),
    "groups": on_data(ff.evaluate, pred="a", by="site", reference="north", require_each="tpr>=.7"),
    "time": on_data(ff.evaluate, pred="a", time="day", period="month"),
    "abstains": on_data(ff.evaluate, pred="shy", by="site"),
    "withheld": on_data(ff.evaluate, "checked", pred="a", require="tpr>=0.1", allow_unproven=True),
    "cutoffs": on_data(ff.evaluate, score="new", cutoff=[0.3, 0.6]),
    "agreement": on_data(ff.evaluate, pred="a", vocabulary="agreement"),
    "readers": on_data(ff.evaluate, "sick", pred="a", reader="reader", cluster="case"),
    "studies": on_data(ff.evaluate, pred="a", study="day"),
    "compare": on_data(ff.compare, pred="a", baseline="b", by="site", combine=True, prevalence=0.1),
    "threshold": on_data(ff.choose_threshold, score="new", cost_fn=4, prevalence=0.05),
    "zones": on_data(ff.choose_zones, score="new"),
    "slices": on_data(ff.find_slices, pred="a", feature=["old", "site"]),
    "worse": on_data(ff.find_slices, pred="a", baseline=DATA["ill"] | DATA["a"], feature="old"),
    "no_slice": on_data(ff.find_slices, pred="a", feature="site"),
    "rank": on_data(ff.rank, score=["new", "old"], by="site", require="roc_auc>=0.7"),
    "classes": on_data(ff.evaluate_classes, "bird", pred="heard", by="site"),
    "two_on_classes": on_data(ff.evaluate_classes, "bird", pred="heard", baseline="guessed"),
    "latest": on_data(ff.evaluate, pred="a", time="day", period="month", require_latest="tpr>=.7"),
    "rate_gaps": lambda: ff.true_rate(pred="a", data=DATA, by="site", reference="north", **SMEAR),
    "tags": lambda: ff.evaluate_classes([{"a"}, {"a", "b"}, set()] * 9, [["a"], ["b"], []] * 9),
    "rate": lambda: ff.true_rate(alerts=180, total=1000, tp=90, fn=10, fp=10, tn=190),
    "plan": lambda: ff.plan(recall=0.95, margin=0.05, prevalence=0.1),
}


@cache
def result(name):
    with warnings.catch_warnings(action="ignore"):
        return TODAY[name]()


def document(name):
    return OLD[name]["document"] if name in OLD else result(name).to_dict()


@pytest.fixture
def stored(tmp_path):
    def store(content, name="report.json"):
        (tmp_path / name).write_text(json.dumps(content), encoding="utf-8")
        return tmp_path / name

    return store


def test_every_kind_of_report_is_tried():
    schema = json.loads((Path(ff.__file__).parent / "schema.json").read_text(encoding="utf-8"))
    kinds = {each["if"]["properties"]["kind"]["const"] for each in schema["allOf"]}
    assert {document(name)["kind"] for name in TODAY} == kinds


def numbers_in(node, path=()):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(value, dict | list):
            yield from numbers_in(value, (*path, key))
        elif type(value) in (int, float) and key not in ("schema", "bound"):
            yield (*path, key), value


@pytest.mark.parametrize("name", [*OLD, *TODAY])
def test_every_stored_figure_and_caution_is_shown(stored, name):
    content = document(name)
    report = ff.load(stored(content))
    assert report.to_dict() == json.loads(report.render("json", lang="fr")) == content
    text = " ".join(report.render().split())
    written = set(re.findall(r"\d[\d,]*(?:\.\d+)?(?:e[+-]\d+)?", text))
    shown = np.array([float(each.replace(",", "")) for each in written])
    slack = np.array([0.51 * 10.0 ** -len(each.partition(".")[2]) for each in written])
    slack = np.minimum(slack, 0.05 * shown + 1e-12)

    def is_shown(path, value):
        if path[-1] == "p" and value < 0.001:
            return "<0.001" in text
        room = np.maximum(slack, 0.00051 * (value < 0.02)) * (2 if "holds_for" in path else 1)
        return any((abs(shown - abs(value) * scale) <= room).any() for scale in (1, 100))

    assert [path for path, value in numbers_in(content) if not is_shown(path, value)] == []
    assert all(" ".join(each["message"].split()) in text for each in content["cautions"])
    assert report.render(brief=True, lang="fr").count("\n") <= 60


@pytest.mark.parametrize("name", TODAY)
def test_the_tables_and_the_outcome_are_those_of_the_result(stored, name):
    live, report = result(name), ff.load(stored(document(name)))
    assert report.to_flat_dict() == live.to_flat_dict()
    assert sorted(report.render("csv").splitlines()) == sorted(live.render("csv").splitlines())
    assert list(report.to_frame().columns) == list(live.to_frame().columns)
    assert (report.passed, report.outcome) == (live.passed, live.outcome)
    assert repr(report.requirements) == repr(live.requirements)
    assert [c.code for c in report.cautions] == [c.code for c in live.cautions]


@pytest.mark.parametrize("name", OLD)
def test_show_exits_as_the_stored_run_did(cli, stored, name):
    assert cli("show", stored(OLD[name]["document"])).code == OLD[name]["exit"]


@pytest.mark.parametrize(
    "program",
    [["-m", "fourfold", "show"], ["-c", "import fourfold, sys; fourfold.load(sys.argv[1])"]],
)
def test_a_process_that_has_asked_nothing_opens_one(stored, program):
    command = [sys.executable, *program, stored(document("studies"))]
    run = subprocess.run(command, capture_output=True, check=False)
    assert (run.returncode, run.stderr) == (0, b"")


def test_nothing_is_computed_again(stored):
    content = document("counts")
    content["metrics"]["recall"] |= {"value": 0.123, "low": 0.111, "high": 0.134}
    content["requirements"][0]["outcome"] = "pass"
    report = ff.load(stored(content))
    assert (report.recall.value, report["sensibilité"].low, report.passed) == (0.123, 0.111, True)
    assert report.render().splitlines()[1].startswith("Recall 12.3% (11.1 to 13.4)")
    report.to_dict()["metrics"].clear()
    assert report.to_dict() == content


def test_its_attributes_are_those_of_a_result(stored):
    def opened(name):
        return ff.load(stored(document(name)))

    counts = opened("counts")
    assert counts.counts == ff.Counts(**SMEAR)
    assert counts.verdicts == {"rule_out": "pass", "rule_in": "fail"}
    alerts = 0.01 * 0.95 + 0.99 * 210 / 3800
    assert counts.at_prevalence("1%").precision.value == pytest.approx(0.0095 / alerts)
    with pytest.raises(AssertionError, match=r"(?s)not met.*ppv>=0.6 +1% +fail"):
        counts.check()
    assert opened("infinite").lr_positive.value == math.inf
    withheld = opened("withheld").recall
    assert (math.isnan(withheld.value), withheld.is_withheld) == (True, True)
    south, live = opened("groups").groups["south"], result("groups").groups["south"]
    assert (south.key, south.recall, south.gaps["npv"]) == (live.key, live.recall, live.gaps["npv"])
    assert south.outcome == live.outcome
    assert "only a part of a report: south" in south.render()
    assert opened("compare").baseline.recall == result("compare").baseline.recall
    assert opened("compare").primary.conclusion == result("compare").primary.conclusion
    assert opened("rank")["old"].roc_auc == result("rank")["old"].roc_auc
    assert opened("classes").classes["b"].counts == result("classes").classes["b"].counts
    assert opened("zones").rule_in == result("zones").rule_in
    assert opened("rate").rate == result("rate").rate
    assert opened("plan").total == result("plan").total


def test_what_was_not_stored_is_not_made_up(stored):
    report = ff.load(stored(document("score")))
    for missing in (lambda: report.curve("roc"), lambda: report.at_prevalence(0.2)):
        with pytest.raises(ff.InputError, match="did not store"):
            missing()
    with pytest.raises(ff.InputError, match="has no chart"):
        report.plot("roc")
    assert "<svg" not in report.render("html")


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("score", "ROC AUC"),
        ("abstains", "Caution. It gave no answer"),
        ("threshold", "Threshold chosen"),
        ("rate", "If the errors here are as in the validation"),
        ("slices", "In the weakest slice, "),
        ("worse", "In the weakest slice, "),
        ("no_slice", "No weak slice was found"),
        ("zones", "Threshold to rule out"),
        ("studies", "In the typical study"),
        ("agreement", "PPA"),
        ("0.1.0-compare_scores", "Candidate minus baseline"),
    ],
)
def test_the_answer_claims_no_more_than_was_stored(stored, name, opening):
    content = {key: value for key, value in document(name).items() if key != "requirements"}
    assert ff.load(stored(content)).render().startswith(opening)


def opening(report):
    return " ".join(report.render().partition("\n\n")[0].split())


@pytest.mark.parametrize("lower", [False, True])
def test_a_useless_marker_still_rules_nothing_out(stored, lower):
    noise = np.random.default_rng(0).integers(100, size=600)
    live = ff.choose_zones(DATA["ill"], noise, lower_is_positive=lower)
    said = opening(ff.load(stored(live.to_dict())))
    warnings_ = re.findall(r"A score [<>≤≥] \d+ is not shown to .*? on it: LR", opening(live))
    assert len(warnings_) == 2
    assert said.startswith(warnings_[0])
    assert warnings_[1] in said


def test_studies_keep_their_range_and_a_risk_model_its_calibration(stored):
    recall = document("studies")["between_studies"]["recall"]["new_study"]
    studies = ff.load(stored(document("studies")))
    assert f"In a new study, expect it to find {100 * recall['low']:.1f} to" in opening(studies)
    assert "At the studies' median prevalence" in studies.render()
    risks = ff.evaluate("ill", score="new", data=DATA, score_type="probability")
    said = opening(ff.load(stored(risks.to_dict()))).partition("This is a report")[0]
    assert f"/ expected {DATA['ill'].sum() / DATA['new'].sum():.3f}" in said
    assert "recall" not in said


def test_a_clear_difference_at_a_default_threshold_is_not_denied(stored):
    found = ff.compare("ill", score="new", baseline_score="old", data=DATA).to_dict()
    assert found["differences"]["specificity"]["low"] > 0
    assert re.search("Specificity .* no conclusion", ff.load(stored(found)).render())


def test_keys_and_kinds_of_a_later_release_are_shown(stored):
    figure = {"value": 0.4321, "low": 0.3219, "high": 0.5432, "method": "new"}
    more = {"kind": "novel", "parts": [{"name": "first", "depth": 7654, "merit": figure}]}
    report = ff.load(stored(document("infinite") | more))
    assert re.search(r"(?s)first +7,654 +0\.432.*0\.322 to 0\.543", report.render())
    assert report.to_flat_dict()["parts.1.merit_low"] == 0.3219


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_it_is_written_in_every_format_and_its_text_stays_text(cli, stored, tmp_path, lang):
    sly = "=1+1 <script>{0} {x}[[a|b]]\x1b[2J\ud800"
    content = json.loads(json.dumps(document("groups")).replace("south", json.dumps(sly)[1:-1]))
    content["cautions"] = [{"code": "x", "message": sly, "undermines": True}]
    content[sly] = {sly: content["metrics"]["recall"]}
    outputs = [tmp_path / f"out.{each}" for each in ("html", "md", "csv", "docx", "xlsx", "json")]
    run = cli("show", stored(content), "--lang", lang, *(f"--output={each}" for each in outputs))
    assert run.code != 70, run.err
    assert "\x1b" not in run.out
    assert "<script>{0} {x}[[a|b]]" in run.out
    assert ("Rappel" in run.out) == (lang == "fr")
    assert not any("<script>{" in each.read_text(encoding="utf-8") for each in outputs[:2])
    rows = csv.reader(io.StringIO(outputs[2].read_text(encoding="utf-8-sig")))
    assert not any(cell.startswith("=") for row in rows for cell in row)
    with zipfile.ZipFile(outputs[4]) as book:
        assert not any(b"<f>" in book.read(each) for each in book.namelist())


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda text: "a,b\n1,0\n", "is not a report"),
        (lambda text: "", "is not a report"),
        (lambda text: '[{"y": 1}]', "is not a report"),
        (lambda text: '{"schema": {"fields": []}, "data": []}', "is not a report"),
        (lambda text: "[" * 100_000, "is not a report"),
        (lambda text: text[:900], "cut short"),
        (lambda text: text.replace('"schema": 1', '"schema": 2'), "schema 2, from a later"),
        (lambda text: text.replace('"fail"', '"fine"'), "damaged"),
        (lambda text: text.replace('"value": 0.95', '"value": "high"'), "damaged"),
        (lambda text: text.replace('"value": 0.95', '"value": NaN'), "damaged"),
        (lambda text: text.replace('"cautions"', '"other"'), "damaged"),
    ],
)
def test_what_is_no_whole_report_is_refused_by_name(cli, tmp_path, change, words):
    (path := tmp_path / "odd.json").write_text(change(json.dumps(document("counts"))))
    with pytest.raises(ff.InputError, match=f"odd.json.* {words}"):
        ff.load(path)
    assert cli("show", path).code == 2


def test_a_report_that_powershell_redirected_opens(cli, tmp_path):
    (path := tmp_path / "report.json").write_text(json.dumps(document("infinite")), "utf-16")
    assert cli(path).out.startswith("Recall 100.0%")


def test_a_report_alone_is_shown_and_as_data_is_refused(cli, stored):
    path = stored(document("counts"))
    assert cli(path, "--brief") == cli("show", path, "--brief")
    run = cli("compare", path)
    assert (run.code, shlex.split(run.err.partition("run: ")[2])[:2]) == (2, ["fourfold", "show"])
    assert cli("show", path, "-o", path).code == cli("show").code == 2
    assert json.loads(path.read_text(encoding="utf-8")) == document("counts")


def in_a_notebook(shown):
    class Printer(list):
        text = list.append

    shown._repr_pretty_(printer := Printer(), False)
    return {"text/html": shown._repr_html_(), "text/plain": "".join(printer)}


def many(function, **options):
    labels = [f"a rather long name, number {at % 150}" for at in range(600)]
    data = DATA | {"many": labels, "other": labels[1:301] + labels[300:]}
    data |= {f"model {at}": np.roll(DATA["new"], at) for at in range(40)}
    return lambda: function(data=data, lang="fr", **options)


LARGE = {
    "groups": many(ff.evaluate, truth="ill", pred="a", by="many", require_each="recall>=0.9"),
    "classes": many(ff.evaluate_classes, truth="many", pred="other"),
    "rank": many(ff.rank, truth="ill", score=[f"model {at}" for at in range(40)]),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("make", [*TODAY, *LARGE.values()])
def test_a_notebook_gets_the_answer_and_a_table_in_under_30_kb(stored, make):
    live = result(make) if isinstance(make, str) else make()
    for shown in (live, ff.load(stored(live.to_dict()))):
        output = in_a_notebook(shown)
        assert len(json.dumps(output, ensure_ascii=False).encode()) < 30_000
        assert "<table" in output["text/html"].partition("<details")[0]
        assert re.search('class="(lead|doubt)"', output["text/html"])


def test_the_brief_of_a_long_table_says_how_many_rows_it_has(stored):
    content = document("rank")
    first = content["classifiers"][0] | {"could_be_best": False, "requirements": []}
    content["classifiers"] += [first | {"name": f"m{at}"} for at in range(198)]
    del content["groups"]
    assert "200 rows" in " ".join(ff.load(stored(content)).render(brief=True).split())


def test_a_notebook_gets_the_rest_on_demand():
    assert "<svg" in result("infinite").full_report()._repr_html_()


@pytest.mark.parametrize(
    ("weak", "lang", "words"),
    [(70, "en", "slice, age ≥ 70: recall"), (math.nan, "fr", "faible, age est vide : rappel")],
)
def test_a_slice_is_named_in_words(weak, lang, words, tmp_path):
    age = [20, 30, 40, weak] * 50
    ff.find_slices([1] * 200, [1, 1, 1, 0] * 50, feature={"age": age}).save(tmp_path / "r.json")
    shown = " ".join(ff.load(tmp_path / "r.json").render("text", lang=lang).split())
    assert words in shown
    assert "Effectif nécessaire" not in shown
