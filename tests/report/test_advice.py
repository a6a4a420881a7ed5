"""Advice has flags in a terminal, keywords in Python, and plain words in a document."""

import html
import json
import re
import shlex
import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from tests.documents import ROOT

pytestmark = pytest.mark.usefixtures("_no_charts")

FLAG = re.compile(r"(?<![\w-])--[a-z]+|fourfold (evaluate|threshold|classes|compare)|\[\[|\]\]")
KEYWORD = re.compile(r"\b[a-z_]+=(?!=)|\b[a-z_]+\(\)")
EXAMPLES = ROOT / "examples"


def cases():
    """400 cases, with a column for each thing that can go wrong."""
    random, row = np.random.default_rng(0), np.arange(400)
    ill = (row % 4 == 0).astype(int)
    risk = 1 / (1 + np.exp(2.2 - 2.2 * ill - 1.5 * random.normal(size=400)))
    said = (risk >= 0.5).astype(int)
    animal = np.array(["cat", "dog", "fox"])[row % 3]
    return pd.DataFrame(
        {
            "ill": ill,
            "risk": risk,
            "said": said,
            "older": np.roll(risk, 4),
            "too_high": risk**0.2,
            "sure": np.maximum(risk, 1 - risk),
            "level": 100 * risk,
            "falling": -100 * risk,
            "checked": np.where((said == 1) | (row % 5 == 0), ill, np.nan),
            "shy": np.where(row % 8 == 0, np.nan, said),
            "unclear": np.where(row % 8 == 0, "?", said),
            "site": np.array(["North", "north", "South", "South", "South"])[row % 5],
            "part": row % 5,
            "ward": row // 8,
            "animal": animal,
            "guess": np.where(row % 7 == 0, "unsure", animal),
            "silent": np.where(row % 6 == 0, None, animal),
        }
    )


FRAME = cases()
TABLES = pd.DataFrame({"tp": [90, 50, 20], "fp": [5, 40, 9], "fn": [8, 55, 70], "tn": [95, 70, 30]})
SAME_TABLES = pd.DataFrame({"tp": [90, 80], "fp": [30, 20], "fn": [10, 20], "tn": [70, 80]})
COMMANDS = {
    ff.evaluate: "evaluate",
    ff.from_counts: "evaluate",
    ff.compare: "compare",
    ff.rank: "rank",
    ff.choose_threshold: "threshold",
    ff.evaluate_classes: "classes",
    ff.true_rate: "rate",
}
ILL, ANIMAL = {"data": FRAME, "truth": "ill"}, {"data": FRAME, "truth": "animal"}
# What the terminal advises, what Python advises, and the call.
CALLS = [
    ("--prevalence", "prevalence=", ff.from_counts, {"tp": 40, "fp": 5, "fn": 10, "tn": 45}),
    ("fourfold threshold", "choose_threshold()", ff.evaluate, ILL | {"score": "level"}),
    (
        "--threshold by-cost",
        'threshold="by-cost"',
        ff.evaluate,
        ILL | {"score": "risk", "cost_fn": 4},
    ),
    (
        "--score-type measurement",
        'score_type="measurement"',
        ff.evaluate,
        ILL | {"score": "too_high"},
    ),
    ("--pred", "pred=", ff.evaluate, ILL | {"score": "sure"}),
    ("--lower-is-positive", "lower_is_positive=True", ff.evaluate, ILL | {"score": "falling"}),
    ("--resolution", "resolution=", ff.evaluate, ILL | {"score": "risk", "resolution": 0.1}),
    (
        "--partly-labelled",
        "partly_labelled=True",
        ff.evaluate,
        ILL | {"truth": "checked", "pred": "said"},
    ),
    ("--missing drop", 'missing="drop"', ff.evaluate, ILL | {"pred": "shy"}),
    (
        "--indeterminate-as",
        "indeterminate_as=",
        ff.evaluate,
        ILL | {"pred": "unclear", "indeterminate": "?"},
    ),
    ("--spellings exact", 'spellings="exact"', ff.evaluate, ILL | {"pred": "said", "by": "site"}),
    ("--repeat", "repeat=", ff.evaluate, ILL | {"pred": "said", "fold": "part", "cluster": "ward"}),
    (
        "--count none",
        'count="none"',
        ff.evaluate,
        {
            "data": pd.DataFrame(
                {"truth": [1, 1, 0, 0], "pred": [1, 0, 1, 0], "count": [30, 7, 9, 80]}
            )
        },
    ),
    (
        "--cluster none",
        'cluster="none"',
        ff.evaluate,
        ILL | {"data": FRAME.assign(patient_id=FRAME.ward), "pred": "said"},
    ),
    ("--study", "study=", ff.evaluate, {"data": TABLES}),
    ("--by", "by=", ff.evaluate, {"data": SAME_TABLES}),
    (
        "--require",
        "require=",
        ff.evaluate,
        {"data": EXAMPLES / "studies.csv", "study": "study", "require": "recall>=0.5"},
    ),
    (
        "--require-each",
        "require_each=",
        ff.evaluate,
        {"data": EXAMPLES / "two_tests.csv", "study": "study", "by": "test"},
    ),
    (
        "--baseline-threshold",
        "baseline_threshold=",
        ff.compare,
        ILL | {"score": "risk", "baseline_score": "older"},
    ),
    (
        "--lower-is-positive-for falling",
        "lower_is_positive_for='falling'",
        ff.rank,
        ILL | {"score": ["risk", "falling"]},
    ),
    (
        "--cost-fn",
        "cost_fn=",
        ff.choose_threshold,
        ILL | {"score": "older", "data": FRAME.assign(older=FRAME.ward), "optimize": "recall"},
    ),
    ("--missing-value", "missing_value=", ff.evaluate_classes, ANIMAL | {"pred": "guess"}),
    ("--missing drop", 'missing="drop"', ff.evaluate_classes, ANIMAL | {"pred": "silent"}),
    (
        "--partly-labelled",
        "partly_labelled=True",
        ff.true_rate,
        {"alerts": 180, "total": 1000, "tp": 90, "fp": 10, "fn": 10, "tn": 190},
    ),
]
WORDINGS = [("en", "ml"), ("fr", "clinical"), ("en", "clinical"), ("fr", "ml")]


def arguments(function, keywords, folder):
    words = [COMMANDS[function]]
    for name, value in keywords.items():
        if isinstance(value, pd.DataFrame):
            value.to_csv(folder / "data.csv", index=False)
            words.append(folder / "data.csv")
        elif name == "data":
            words.append(value)
        else:
            values = value if isinstance(value, list) else [value]
            words += [f"--{name.replace('_', '-')}={each}" for each in values]
    return words


def prose(markup):
    """What a reader sees of a page or an office document, but for the command at its end."""
    markup = re.sub(r"<(style|script)\b.*?</\1>", "", markup, flags=re.DOTALL)
    text = html.unescape(re.sub(r"<[^>]*>", "\n", markup))
    return re.sub(r"(?m)^fourfold [a-z]+ .*", "", text, count=1)


def text_of(path):
    if path.suffix == ".json":
        return " ".join(each["message"] for each in json.loads(path.read_bytes())["cautions"])
    if inside := {".docx": "word/document.xml", ".xlsx": "xl/sharedStrings.xml"}.get(path.suffix):
        with zipfile.ZipFile(path) as archive:
            return prose(archive.read(inside).decode())
    text = path.read_text(encoding="utf-8")
    return prose(text) if path.suffix == ".html" else text


def on_one_line(text):
    return " ".join(text.split())


@pytest.mark.parametrize("at", range(len(CALLS)), ids=[call[0] for call in CALLS])
def test_each_reader_gets_advice_in_their_own_terms(cli, tmp_path, at):
    flag, keyword, function, keywords = CALLS[at]
    keywords = keywords | dict(zip(("lang", "vocabulary"), WORDINGS[at % 4], strict=True))
    paths = [tmp_path / f"report.{each}" for each in ("html", "md", "docx", "xlsx", "json")]
    run = cli(*arguments(function, keywords, tmp_path), *(f"--output={path}" for path in paths))
    assert flag in on_one_line(run.out), run.err

    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        result = function(**keywords)
    shown = [on_one_line(str(result)), prose(result._repr_html_())]
    assert [keyword in text for text in shown] == [True, True]
    shown += [str(each.message) for each in (*warned, *result.cautions)]
    assert FLAG.findall(" ".join(shown)) == []

    documents = [*map(text_of, paths), result.render("markdown"), prose(result.render("html"))]
    documents += [each["message"] for each in result.to_dict()["cautions"]]
    for text in documents:
        assert (FLAG.findall(text), KEYWORD.findall(text)) == ([], [])


def test_a_french_document_says_what_is_missing_and_keeps_its_command(tmp_path):
    result = ff.from_counts(tp=40, fp=5, fn=10, tn=45, vocabulary="clinical", lang="fr")
    result.save(tmp_path / "a.docx")
    assert "la vraie n'a pas été indiquée. Sans elle," in text_of(tmp_path / "a.docx")
    assert "fourfold evaluate --tp 40 --fp 5 --fn 10 --tn 45" in result.render("html")


def test_saved_text_is_what_its_client_prints(cli, tmp_path):
    path = tmp_path / "a.txt"
    run = cli("evaluate", "--tp=40", "--fp=5", "--fn=10", "--tn=45", "-o", path)
    assert (path.read_text(encoding="utf-8"), "--prevalence" in run.out) == (run.out, True)
    result = ff.from_counts(tp=40, fp=5, fn=10, tn=45)
    result.save(path)
    assert path.read_text(encoding="utf-8") == f"{result}\n" == result.render("text")


def test_an_error_while_a_document_is_saved_is_for_whoever_ran_it(cli, tmp_path):
    FRAME.to_csv(path := tmp_path / "a.csv", index=False)
    options = shlex.split("--truth ill --pred said --by part --reference 9 --format markdown")
    assert "--reference names" in cli("evaluate", path, *options).err


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["--truth", '" --by "', "fourfold classes", "[[a|b]]"])
def test_users_text_is_never_reworded(name):
    frame = FRAME.assign(part=np.where(FRAME.part > 1, name, "x")).rename(columns={"falling": name})
    result = ff.rank("ill", score=["risk", name], data=frame, by="part")
    assert f"lower_is_positive_for={name!r}" in result.cautions[0].message
    for text in (result.cautions[0].message, result.to_dict()["cautions"][0]["message"]):
        assert text.startswith(name)
    with pytest.raises(ff.InputError) as caught:
        ff.evaluate(name, "said", data=FRAME)
    assert f'"{name}"' in str(caught.value)


@pytest.mark.parametrize(
    ("function", "keywords", "advice"),
    [
        (ff.evaluate, ANIMAL | {"pred": "guess"}, "use evaluate_classes()"),
        (ff.rank, ILL | {"score": ["risk"]}, "use evaluate()"),
        (ff.evaluate, ILL | {"pred": "said", "require": "f1.diff>=0"}, "Only compare() and"),
        (
            ff.choose_threshold,
            ILL | {"truth": "checked", "score": "risk", "cost_fn": 2},
            "partly_labelled=True",
        ),
    ],
)
def test_an_error_in_python_names_functions_and_keywords(function, keywords, advice):
    with pytest.raises(ff.InputError, match=re.escape(advice)) as caught:
        function(**keywords)
    assert not FLAG.search(str(caught.value))
    assert FLAG.search(caught.value.command_line)
