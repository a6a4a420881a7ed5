"""Each limit is a short refusal, in a process that cannot take more than 3 GB."""

import gzip
import resource
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import fourfold as ff

MEGABYTE = 2**20


def refusal(path, *options):
    def cap():
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30, 3 * 2**30))

    command = [sys.executable, "-m", "fourfold", "evaluate", path, *options]
    run = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, check=False)
    assert (run.returncode, run.stdout) == (2, ""), run.stderr
    assert len(run.stderr) < 400
    return run.stderr


@pytest.mark.parametrize("ordinary_rows", [0, 100_000])
def test_labels(write, ordinary_rows):
    rows = "1,1\n" * ordinary_rows + "".join(f"id{n},1\n" for n in range(300_000))
    assert "1,000 distinct labels" in refusal(write("truth,pred\n" + rows))


def test_labels_at_the_limit_and_one_past_it():
    options = {"positive": 5, "one_vs_rest": True}
    assert ff.evaluate(np.arange(1000), np.arange(1000), **options).counts.tn == 999
    with pytest.raises(ff.InputError, match="1,000 distinct labels"):
        ff.evaluate(np.arange(1001), np.arange(1001), **options)


@pytest.mark.parametrize("ordinary_rows", [0, 100_000])
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.jsonl"])
def test_a_long_line(write, name, ordinary_rows):
    long = b"x" * (17 * MEGABYTE)
    content = b"truth,pred,note\n" + b"1,1,\n" * ordinary_rows + b"1,1," + long + b"\n"
    if name == "a.jsonl":
        content = b'{"truth":1,"pred":1}\n' * ordinary_rows + b'{"note":"' + long + b'"}\n'
    assert "16 MB" in refusal(write(gzip.compress(content) if "gz" in name else content, name))


def test_json_depth(write):
    def nested(depth):
        return write('{"truth":1,"pred":1,"x":' + "[" * depth + "]" * depth + "}\n", "a.jsonl")

    assert ff.evaluate(data=nested(127)).counts.tp == 1
    assert "128 levels" in refusal(nested(128))
    assert "128 levels" in refusal(nested(1_000_000))


def test_an_unpacked_workbook(tmp_path):
    path = tmp_path / "a.xlsx"
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        for _ in range(1025):
            sheet.write(b" " * MEGABYTE)
    assert "1 GB" in refusal(path)


def test_counts(write):
    largest = write(f"truth,pred,n\n1,1,{10**15}\n1,1,1\n")
    assert ff.evaluate(data=largest, count="n").counts.tp == 10**15 + 1
    assert "10^15" in refusal(write(f"truth,pred,n\n1,1,{10**15 + 1}\n"), "--count=n")
    assert "10^15" in refusal(write("truth,pred,n\n" + f"1,1,{10**15}\n" * 10), "--count=n")
