"""The pages and files that are made from the code are current, and a new question works."""

import json
import re
import subprocess
import sys

import pytest

from scripts import public_stub, references
from tests.documents import ROOT

IMPORTS = """
import math, sys
from fourfold.core.results import SampleData
from fourfold.data.loading import YesNoEncoder, build_sample
from fourfold.engine.computation import YesNoComputation
from fourfold.engine.yes_no import analyse
from fourfold.i18n import N_, _
from fourfold.options import table as opt
from fourfold.options.settings import Arguments
from fourfold.options.support import not_yet_here
from fourfold.questions import _PACKAGES
from fourfold.questions.evaluate.result import YesNoResult
from fourfold.questions.question import Form, Question, public_function
from fourfold.report.blocks import Section, Sentence
from fourfold.report.outline import Outline, register
from fourfold.report.sections.layout import around, on_a_page, usual_charts
from fourfold.report.sections.requirements import requirements_section
from fourfold.stats.registry import METRICS
"""
RUN = """
_PACKAGES["workload"] = "workload"
sys.modules["fourfold.questions.workload"] = sys.modules["__main__"]
assert workload([1, 0, 0, 0], [1, 1, 1, 1]).alerts_per_positive == 4
from fourfold.cli import main
sys.exit(main(sys.argv[1:]))
"""


@pytest.mark.parametrize("name", references.PAGES)
def test_the_reference_is_current(name):
    written = (references.FOLDER / name).read_text(encoding="utf-8")
    assert written == references.PAGES[name](), "run: make docs"


def test_the_stub_is_current():
    written = (ROOT / "src/fourfold/public.pyi").read_text(encoding="utf-8")
    assert written == public_stub.stub(), "run: make docs"


def test_the_question_that_architecture_md_adds_has_a_command_and_every_output(tmp_path):
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    code = "\n".join([IMPORTS, *re.findall(r"^```python\n(.*?)^```", page, re.M | re.S), RUN])
    rows = [f"{int(at % 4 == 0)},{int(at % 2 == 0)},{'ab'[at % 3 == 0]}" for at in range(120)]
    (tmp_path / "cases.csv").write_text("\n".join(["y,flagged,site", *rows]))
    command = "workload cases.csv --truth y --pred flagged --by site --require precision>=0.9"
    command += " --lang en -o r.json -o r.html -o r.xlsx --mistakes wrong.csv"
    run = subprocess.run(
        [sys.executable, "-c", code, *command.split()], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 1, run.stderr
    assert run.stdout.startswith("It takes 2.0 alerts to find one positive.")
    document = json.loads((tmp_path / "r.json").read_text())
    assert (document["kind"], len(document["groups"])) == ("workload", 2)
    assert document["mistakes"]["rows"] == 30
    assert "2.0 alerts" in (tmp_path / "r.html").read_text(encoding="utf-8")
