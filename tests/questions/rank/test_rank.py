"""Expected values are scikit-learn's, or DeLong's test worked out here from its definition."""

import html
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import special, stats
from sklearn import metrics

import fourfold as ff
from tests.documents import figures, validate
from tests.systems import pasted

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
NAMES = ["weak", "top", "close", "middle"]


@pytest.fixture(scope="module")
def wide():
    random, size = np.random.default_rng(1), 500
    frame = pd.DataFrame({"y": (random.random(size) < 0.4).astype(int)})
    shared = random.normal(size=size)
    for name, shift in zip(NAMES, (0.7, 2.0, 1.9, 1.3), strict=True):
        raw = 0.7 * shared + 0.71 * random.normal(size=size) + shift * frame.y
        frame[name] = special.expit(shift * raw - shift**2 / 2 - 0.4).round(3)
    return frame.assign(site=random.choice([*"ab"], size), w=random.choice([1, 5], size))


def delong(truth, first, second):
    """The difference of two AUCs, and its standard error."""
    wins = [np.sign(np.subtract.outer(s[truth], s[~truth])) / 2 for s in (first, second)]
    gap = wins[0] - wins[1]
    return gap.mean(), np.hypot(stats.sem(gap.mean(axis=0)), stats.sem(gap.mean(axis=1)))


def contenders(board):
    return [each.name for each in board.classifiers if each.could_be_best]


def test_order_gaps_and_who_could_be_best(wide):
    board = ff.rank("y", score=NAMES, data=wide)
    aucs = {name: metrics.roc_auc_score(wide.y, wide[name]) for name in NAMES}
    assert [c.name for c in board.classifiers] == sorted(aucs, key=aucs.get, reverse=True)
    first, *others = board.classifiers
    for each in others:
        gap, error = delong(wide.y.to_numpy() == 1, *wide[[first.name, each.name]].to_numpy().T)
        found = each.behind_best
        assert (each.roc_auc, found, found.high) == pytest.approx(
            (aucs[each.name], gap, gap + stats.norm.isf(0.025) * error)
        )
        assert found.low == pytest.approx(gap - stats.norm.isf(0.05 / 3) * error)
        assert each.could_be_best == (gap / error < stats.norm.isf(0.05 / 3))
    assert sorted(contenders(board)) == ["close", "top"]


def test_the_first_pays_for_being_chosen():
    truth, right = [1] * 40 + [0] * 40, lambda n: [1] * n + [0] * (80 - n)
    rule = {"metric": "recall", "require": "recall>=0.74"}
    board = ff.rank(
        truth, {name: right(n) for name, n in zip("abcde", range(32, 37), strict=True)}, **rule
    )
    wilson = stats.binomtest(36, 40).proportion_ci(1 - 0.05 / 5, "wilson")
    assert board["e"].recall.low == pytest.approx(wilson.low)
    assert board["d"].recall.low == pytest.approx(
        stats.binomtest(35, 40).proportion_ci(0.95, "wilson").low
    )
    assert (board.outcome, ff.evaluate(truth, right(36), require=rule["require"]).outcome) == (
        "unproven",
        "pass",
    )
    assert "99% interval" in board.render().partition("exit code")[2]


def test_a_rival_other_than_the_first_may_be_the_one_to_beat_it():
    """Of 200 positives, `twin` finds the same as `second` less 12: McNemar's z is 3.5."""
    found = {"first": range(49, 200), "second": range(150), "twin": range(138)}
    pred = {name: np.isin(np.arange(300), rows) for name, rows in found.items()}
    board = ff.rank(np.arange(300) < 200, pred, metric="recall")
    assert board["twin"].behind_best.p > 0.1
    assert contenders(board) == ["first", "second"]


def test_the_default_metric_and_one_that_is_better_lower(wide):
    answers = {"rule": wide.middle >= 0.5}
    assert (
        ff.rank(wide.y, answers, score=wide[["top"]], threshold=0.5).metric == "balanced_accuracy"
    )
    board = ff.rank(
        wide.y, answers, score=wide[["top", "weak"]], cost_fn=4, weight=wide.w, threshold=0.5
    )
    costs = {
        name: np.average(np.where(wide.y, 4 * (score < 0.5), score >= 0.5), weights=wide.w)
        for name, score in (("top", wide.top), ("rule", wide.middle), ("weak", wide.weak))
    }
    assert {each.name: each.cost for each in board.classifiers} == pytest.approx(costs)
    assert [each.name for each in board.classifiers] == ["top", "rule", "weak"]
    assert board["weak"].behind_best == pytest.approx(costs["weak"] - costs["top"])


def test_each_has_its_own_direction_and_threshold(wide):
    data = wide.assign(turned=100 - 100 * wide.top)
    misread = ff.rank("y", score=["turned", "middle"], data=data)
    assert contenders(misread) == ["middle", "turned"]
    assert "lower_is_positive_for='turned'" in str(misread)
    assert "At face value" in str(misread)
    options = {"lower_is_positive_for": "turned", "threshold_for": {"turned": 70}, "threshold": 0.2}
    board = ff.rank("y", score=["turned", "middle"], data=data, **options)
    assert contenders(board) == ["turned"]
    assert board["turned"].recall == pytest.approx(metrics.recall_score(data.y, data.turned <= 70))
    assert board["middle"].recall == pytest.approx(metrics.recall_score(data.y, data.middle >= 0.2))


def test_copies_of_a_case_in_a_cluster_are_no_evidence(wide):
    few = wide[:150]
    copies = few.loc[few.index.repeat(30)].reset_index()
    options = {"truth": "y", "score": ["top", "close"]}
    assert len(contenders(ff.rank(data=copies, **options))) == 1
    assert len(contenders(ff.rank(data=copies, cluster="index", **options))) == 2


def test_groups_and_rules(wide, cli, tmp_path):
    wide.to_csv(path := tmp_path / "wide.csv", index=False)
    scores = [word for name in NAMES for word in ("--score", name)]
    rule = ("--by", "site", "--require-each", "roc_auc>=0.8")
    run = cli("rank", path, "--truth", "y", *scores, *rule, "--format", "json")
    outcomes = {each["name"]: each["outcome"] for each in run.json["classifiers"]}
    assert (run.code, outcomes["top"], outcomes["weak"]) == (0, "pass", "fail")
    for group, (_site, part) in zip(run.json["groups"], wide.groupby("site"), strict=True):
        found = {c["name"]: c["metrics"]["roc_auc"]["value"] for c in group["classifiers"]}
        assert found == pytest.approx({n: metrics.roc_auc_score(part.y, part[n]) for n in NAMES})
    assert cli("rank", path, "--truth", "y", *scores, "--require", "roc_auc>=0.99").code == 1


def test_long_data_give_the_same_from_every_source(wide, tmp_path):
    wide = wide.assign(weak=wide.weak.where(wide.index > 9))
    options = {"truth": "y", "by": "site", "weight": "w", "threshold_for": {"top": 0.3}}
    expected = figures(ff.rank(data=wide, score=sorted(NAMES), **options))
    long = wide.reset_index().melt(["index", "y", "site", "w"], NAMES, "model", "score").dropna()
    long = long.sample(frac=1, random_state=0)
    long.to_csv(path := tmp_path / "long.csv", index=False)
    for data in (long, pl.from_pandas(long).lazy(), path):
        board = ff.rank(data=data, classifier="model", id="index", **options)
        assert figures(board) == expected
        assert board.to_dict()["input"]["left_out"]["missing_prediction"] == 10
    with pytest.raises(ff.InputError, match="by abstaining"):
        ff.rank(data=long, classifier="model", id="index", require="recall>=0.1", truth="y")


def test_the_printed_command_gives_the_same(wide, cli, tmp_path):
    wide.assign(rule=np.where(wide.middle > 0.5, "yes", "no")).to_csv(path := tmp_path / "a.csv")
    board = ff.rank("y", "rule", score=["top", "weak"], data=path, threshold=0.3, metric="f1")
    command = board.render("html").partition("fourfold rank")[2].partition("<")[0]
    run = cli("rank", *pasted(html.unescape(command)), "--format", "json")
    assert run.json["classifiers"] == json.loads(board.render("json"))["classifiers"]


def test_parts_tables_and_charts(wide):
    named = {"<b>$x$": wide.top, "_a": wide.weak, "a/b": wide.middle}
    board = pickle.loads(pickle.dumps(ff.rank(wide.y, score=named, by=wide.site, prevalence=0.1)))
    page = board.render("html", lang="fr")
    assert ("<b>$x$" in page, page.count("<svg")) == (False, 3)
    lines = [line for line in board.plot("roc").get_lines() if line.get_label()[0].isdigit()]
    assert (
        len({line.get_color() for line in lines})
        == len(
            {
                line._unscaled_dash_pattern[1] and tuple(line._unscaled_dash_pattern[1])
                for line in lines
            }
        )
        == 3
    )
    auc = metrics.roc_auc_score(wide.y, wide.middle)
    assert board.to_flat_dict()["a_b/roc_auc"] == pytest.approx(auc)
    assert set(board.to_frame().classifier) == set(named)
    part = board["a/b"].groups[1]
    assert validate(part.to_dict())["part"] == {"key": {"site": "b"}, "classifier": "a/b"}
    assert part.roc_auc == board.groups[1]["a/b"].roc_auc


def test_a_caution_on_many_is_said_briefly(wide):
    board = ff.rank(wide.y, score={f"m{k}": -wide.top - k for k in range(6)})
    assert sum(each.code == "score_reversed" for each in board.cautions) == 6
    assert str(board).count("ranks negatives first") == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"score": ["top"]}, "two classifiers or more"),
        ({"score": ["top", "top"]}, "same column twice"),
        ({"score": {str(k): "top" for k in range(201)}}, "more than 200"),
        ({"pred": ["top", "weak"]}, "Pass it with score="),
        ({"score": ["top", "y"]}, "both the truth and score="),
        ({"score": NAMES, "metric": "prevalence"}, "Neither a higher nor a lower"),
        ({"score": NAMES, "require": "recall.diff>=0"}, "no meaning without a baseline"),
        ({"score": ["top", "w"], "metric": "f1"}, 'scores of "w" are not probabilities'),
        ({"score": NAMES, "threshold_for": "tpo=0.2"}, "not a score here"),
        ({"score": "top", "classifier": "site", "id": "w"}, "more than one row for"),
        ({"score": NAMES, "id": "w"}, "without classifier= or truth_file="),
    ],
)
def test_refusals(wide, options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.rank("y", data=wide, **options)


def test_a_first_with_one_alert_hides_no_other_rival():
    truth, rows = np.arange(400) < 100, np.arange(400)
    pred = {"one": rows < 1, "good": (rows < 90) | (rows > 394), "bad": (rows < 90) | (rows > 299)}
    assert contenders(ff.rank(truth, pred, metric="precision")) == ["one", "good"]


def test_a_tie_does_not_depend_on_the_order_given():
    truth, pred = [1] * 40 + [0] * 40, {"a": [1] * 40 + [0] * 40, "b": [1] * 80}
    for order in (pred, dict(reversed(pred.items()))):
        board = ff.rank(truth, order, metric="recall", require="specificity>=0.8")
        assert (board.outcome, "a ties for first" in str(board)) == ("pass", True)


def test_what_is_infinite_or_undefined_cannot_be_best(wide):
    scores = {"top": wide.top, "sure": wide.top.round(), "surer": wide.close.round()}
    board = ff.rank(wide.y, score=scores, metric="log_loss")
    assert contenders(board) == ["top"]
    one_class = ff.rank(wide.y, score=scores, by=wide.y).groups[0]
    assert "They cannot be ranked here" in str(one_class)


def test_skipping_the_hard_cases_wins_nothing(wide):
    scores = {"shy": wide.top.where((wide.top >= 0.5) | (wide.y == 0)), "close": wide.close}
    board = ff.rank(wide.y, score=scores, metric="recall", threshold=0.5)
    missed = 1 - metrics.recall_score(wide.y, wide.top >= 0.5)
    assert (board.cautions[0].code, board.cautions[0].undermines) == ("abstains", True)
    assert board.cautions[0].message.startswith(
        f"shy: It gave no answer on {missed:.1%} of the pos"
    )


def test_long_names_stay_distinct(wide):
    names = [f"RandomForestClassifier(max_depth={k}, n_estimators=300, seed=0)" for k in (3, 5)]
    board = ff.rank(wide.y, score=dict(zip(names, (wide.top, wide.weak), strict=True)))
    first, second = (label.get_text() for label in board.plot("leaderboard").get_yticklabels())
    assert ("depth=3" in first, "depth=5" in second) == (True, True)
    rows = [line for line in str(ff.evaluate_classes(names, names)).splitlines() if "100" in line]
    assert all(any(f"depth={k}" in row for row in rows) for k in (3, 5))


def test_a_switch_takes_no_name(wide):
    with pytest.raises(ff.InputError, match="True or False"):
        ff.rank("y", score=NAMES, data=wide, lower_is_positive=["top"])
