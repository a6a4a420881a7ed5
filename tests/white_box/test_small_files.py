"""Many small files are read in one scan, and give what they give one by one."""

import math

import numpy as np
import pandas as pd
import pytest

import fourfold as ff

WRITERS = {
    "parquet": pd.DataFrame.to_parquet,
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}
pytestmark = pytest.mark.parametrize("kind", WRITERS)


def frames():
    random = np.random.default_rng(0)
    columns = {"truth": np.arange(100) % 2, "score": random.random(100).round(2).astype("float32")}
    whole = pd.DataFrame(columns | {"site": np.arange(100) % 3, "w": 1.0 + np.arange(100) % 4})
    return [whole[5 * at : 5 * at + 5].copy() for at in range(20)]


def written(parts, folder, kind):
    paths = [folder / f"part [{at}].{kind}" for at in range(len(parts))]
    for part, path in zip(parts, paths, strict=True):
        WRITERS[kind](part, path)
    return paths


@pytest.fixture
def alone(wrap):
    names = []
    wrap(
        "open a file",
        lambda real, file, request: names.append(file.path.stem) or real(file, request),
    )
    return names


def test_they_are_read_together(kind, tmp_path, alone, set_limit):
    paths, options = written(frames(), tmp_path, kind), {"by": "site", "weight": "w"}
    found = ff.evaluate(data=paths, **options).to_dict()
    assert alone == ["part [0]"]
    set_limit("files read together", math.inf)
    assert found == ff.evaluate(data=paths, **options).to_dict()
    assert len(alone) == 21


def test_one_that_differs_is_read_apart(kind, tmp_path, alone):
    parts = frames()
    parts[17] = parts[17].rename(columns=str.upper).astype({"TRUTH": float})
    whole = pd.concat(frames())
    found = ff.evaluate(data=written(parts, tmp_path, kind)).counts
    assert found.tp == ((whole.truth == 1) & (whole.score >= 0.5)).sum()
    assert ("part [17]" in alone, "part [3]" in alone) == (True, False)


@pytest.mark.parametrize("at", [1, 12, 19])
@pytest.mark.parametrize("fault", ["no column", "gap", "negative", "damaged"])
def test_a_fault_is_placed_in_its_file(kind, at, fault, tmp_path):
    parts = frames()
    parts[at].iloc[3, 3] = {"gap": np.nan, "negative": -1}.get(fault, 1)
    if fault == "no column":
        del parts[at]["score"]
    paths = written(parts, tmp_path, kind)
    if fault == "damaged":
        paths[at].write_bytes(paths[at].read_bytes()[:-9])
    place = rf"part \[{at}\]" + (r".*row 4" if fault in ("gap", "negative") else "")
    with pytest.raises(ff.InputError, match=place):
        ff.evaluate(data=paths, weight="w")
