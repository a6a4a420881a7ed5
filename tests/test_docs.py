"""The examples in the docs and docstrings give what they show."""

import doctest
import importlib
import pkgutil
import re
import shlex
import shutil

import pytest

import fourfold
from scripts.json_schema import schema
from scripts.metric_reference import page
from tests.documents import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))


def blocks(path, language):
    return re.findall(rf"^```{language}\n(.*?)^```", path.read_text(encoding="utf-8"), re.M | re.S)


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@each_page
def test_commands(path, cli):
    """Below a command, `...` stands for any text. Unless `[exit N]` ends it, it must succeed."""
    for block in blocks(path, "console"):
        for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]:
            command, _, shown = example.partition("\n")
            shown, _, code = shown.partition("[exit ")
            run = cli(*shlex.split(command)[1:])
            assert run.code == int(code[:1] or 0), run.err
            pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
            assert not shown or re.fullmatch(pattern, " ".join((run.out + run.err).split())), (
                run.out
            )


@each_page
def test_python(path):
    text = "\n".join(blocks(path, "pycon"))
    examples = doctest.DocTestParser().get_doctest(text, {}, path.name, str(path), 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0


@each_page
def test_links(path):
    for target in re.findall(r"\]\(([^)#:]+)[#)]", path.read_text(encoding="utf-8")):
        assert (path.parent / target).exists(), target


def test_docstrings():
    names = [module.name for module in pkgutil.walk_packages(fourfold.__path__, "fourfold.")]
    modules = [fourfold, *(importlib.import_module(n) for n in names if "__main__" not in n)]
    found = [test for module in modules for test in doctest.DocTestFinder().find(module)]
    results = [doctest.DocTestRunner().run(test) for test in found if test.examples]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def test_the_schema_is_that_of_the_types():
    assert (ROOT / "src/fourfold/schema.json").read_text() == schema(), "run: make docs"


def test_the_metric_reference_is_current():
    assert (ROOT / "docs/metrics.md").read_text(encoding="utf-8") == page(), "run: make docs"
