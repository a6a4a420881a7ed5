import subprocess
import sys
from collections import Counter

import pytest

from scripts import make_reference
from scripts.make_reference import FILES, agree, compared, load
from tests.documents import ROOT

CITATION = "by formula (make_reference.py)"


@pytest.mark.parametrize("name", FILES)
def test_the_script_gives_every_value_that_cites_it(name):
    rows = list(compared(name))
    assert [place for _, place, frozen, computed in rows if not agree(frozen, computed)] == []
    # The files do not say which of a key's values cite the script, so it must give them all.
    cited = {
        key: sum(source["value_from"].values())
        for key, source in load(name)["sources"].items()
        if CITATION in source["value_from"]
    }
    if "net_benefit" in cited:  # Only its nulls can be by formula: dcurves gave every number.
        cited["net_benefit"] = load(name)["sources"]["net_benefit"]["value_from"][CITATION]
    assert Counter(key for key, *_ in rows) == cited


@pytest.mark.parametrize("wrong", [None, [0.9104, 0.9726], [0.910421851861224], [0, "inf"]])
def test_a_wrong_value_is_reported(wrong, monkeypatch, capsys):
    table = load("tables.json")["tables"][0]
    table["intervals"]["recall"]["wilson"] = wrong
    monkeypatch.setattr(make_reference, "load", lambda _: {"tables": [table], "sets": []})
    assert make_reference.main() == 1
    assert capsys.readouterr().out.startswith("screening/intervals/recall/wilson: frozen")


def test_the_script_does_not_import_fourfold():
    code = "import sys, scripts.make_reference; sys.exit('fourfold' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
