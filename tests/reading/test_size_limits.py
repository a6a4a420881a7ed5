"""Each limit is a short refusal, in a process that cannot take more than 3 GB."""

import gzip
import multiprocessing
import sys
import zipfile
import zlib
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import fourfold as ff
from tests.command_line import run

MEGABYTE = 2**20


def cap():
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30, 3 * 2**30))


@pytest.fixture(scope="module")
def refusal():
    """One process serves every test, since starting it takes longer than most refusals."""

    def refused(path, *options):
        code, out, err = capped.submit(run, "evaluate", str(path), *options).result()
        assert (code, out) == (2, ""), err
        assert len(err) < 400
        return err

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), cap) as capped:
        yield refused


@pytest.mark.parametrize("ordinary_rows", [0, 100_000])
def test_labels(write, refusal, ordinary_rows):
    rows = "1,1\n" * ordinary_rows + "".join(f"id{n},1\n" for n in range(300_000))
    assert "1,000 distinct labels" in refusal(write("truth,pred\n" + rows))


def test_labels_at_the_limit_and_one_past_it():
    options = {"positive": 5, "one_vs_rest": True}
    assert ff.evaluate(np.arange(1000), np.arange(1000), **options).counts.tn == 999
    with pytest.raises(ff.InputError, match="1,000 distinct labels"):
        ff.evaluate(np.arange(1001), np.arange(1001), **options)


@pytest.mark.parametrize("ordinary_rows", [0, 100_000])
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.jsonl"])
def test_a_long_line(write, refusal, name, ordinary_rows):
    long = b"x" * (17 * MEGABYTE)
    content = b"truth,pred,note\n" + b"1,1,\n" * ordinary_rows + b"1,1," + long + b"\n"
    if name == "a.jsonl":
        content = b'{"truth":1,"pred":1}\n' * ordinary_rows + b'{"note":"' + long + b'"}\n'
    assert "16 MB" in refusal(write(gzip.compress(content, 1) if "gz" in name else content, name))


def test_json_depth(write, refusal):
    def nested(depth):
        return write('{"truth":1,"pred":1,"x":' + "[" * depth + "]" * depth + "}\n", "a.jsonl")

    assert ff.evaluate(data=nested(127)).counts.tp == 1
    assert "128 levels" in refusal(nested(128))
    assert "128 levels" in refusal(nested(1_000_000))


def test_an_unpacked_workbook(tmp_path, refusal):
    path, spaces, packer = tmp_path / "a.xlsx", b" " * MEGABYTE, zlib.compressobj(wbits=-15)
    # A block that refers to no other can be repeated, which spares compressing a gigabyte.
    block = packer.compress(spaces) + packer.flush(zlib.Z_FULL_FLUSH)
    sheet = zipfile.ZipInfo("xl/worksheets/sheet1.xml")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(sheet, block * 1025 + packer.flush())
        sheet.compress_type, sheet.file_size, sheet.CRC = zipfile.ZIP_DEFLATED, 1025 * MEGABYTE, 0
        for _ in range(1025):
            sheet.CRC = zlib.crc32(spaces, sheet.CRC)
    with path.open("r+b") as file:
        file.write(sheet.FileHeader())
    assert "1 GB" in refusal(path)


def test_counts(write, refusal):
    largest = write(f"truth,pred,n\n1,1,{10**15}\n1,1,1\n")
    assert ff.evaluate(data=largest, count="n").counts.tp == 10**15 + 1
    assert "10^15" in refusal(write(f"truth,pred,n\n1,1,{10**15 + 1}\n"), "--count=n")
    assert "10^15" in refusal(write("truth,pred,n\n" + f"1,1,{10**15}\n" * 10), "--count=n")


@pytest.mark.parametrize(
    ("question", "classifiers", "design", "most"),
    [
        (ff.evaluate, 1, "weight", 5000),
        (ff.evaluate, 1, "reference", 2000),
        (ff.compare, 2, "cluster", 1100),
        (ff.evaluate, 1, "weight cluster", 2000),
        (ff.compare, 2, "fold weight", 500),
        (ff.evaluate_classes, 1, "", 2000),
        (ff.evaluate_classes, 2, "", 500),
        (ff.evaluate_classes, 1, "weight", 1000),
        (ff.rank, 20, "fold", 110),
        (ff.rank, 200, "", 25),
    ],
)
def test_groups_that_would_take_minutes_are_refused(question, classifiers, design, most):
    rows = np.arange(4 * most + 4)
    answers = np.random.default_rng(0).integers(2, size=(classifiers, len(rows)))
    options = {"pred": {str(at): each for at, each in enumerate(answers)}}
    if question is not ff.rank:
        options = dict(zip(("pred", "baseline"), answers, strict=False))
    options |= {part: 0 if part == "reference" else 1 + rows % 7 for part in design.split()}
    question(rows % 2, by=rows // 4 % most, **options)
    with pytest.raises(ff.InputError, match=f"{most + 1} groups, and the limit .* is {most}"):
        question(rows % 2, by=rows // 4, **options)


# Each is the usual limit, times the work to spare, over the work of the options.
@pytest.mark.parametrize(
    ("options", "named", "most"),
    [
        ({"cutoff": [0.2, 0.4, 0.6], "prevalence": 0.1}, "prevalence=, cutoff=", 100_000 // 32),
        (
            {"score_type": "probability", "metric": "auc", "level": 0.99},
            "score_type=, level=",
            3333,
        ),
        (
            {"require": ["recall>=0.5", "recall@fpr=5%>=0.5"], "level": 0.99},
            "require=, level=",
            3333,
        ),
        ({"level": 0.999}, "level=", 100_000 // 50),
        (
            {"level": 0.99, "metric": "recall@fpr=10%", "require": "recall>=0.5"},
            "metric=, level=",
            100_000 // 30,
        ),
        ({"baseline_score": 1, "metric": "ici", "prevalence": 0.1}, "prevalence=, metric=", 2500),
        ({"weight": 1, "cutoff": [0.2, 0.4, 0.6]}, "cutoff=", 10_000 // 10),
        ({"reference": 0, "prevalence": [0.1, 0.2]}, "prevalence=", 3000 // 3),
        ({"weight": 1, "cutoff": np.arange(1, 100) / 100}, "cutoff=", 100),
    ],
)
def test_options_that_repeat_the_work_lower_the_limit(options, named, most):
    rows, random = np.arange(4 * most + 4), np.random.default_rng(0)
    columns = {n: random.random(len(rows)) for n in ("weight", "baseline_score") if n in options}
    question = ff.compare if "baseline_score" in options else ff.evaluate
    options = options | columns | {"score": random.random(len(rows))}
    question(rows % 2, by=rows // 4 % most, **options)
    with pytest.raises(ff.InputError, match=f"limit .* is {most}, since .* with {named}. Ask"):
        question(rows % 2, by=rows // 4, **options)
