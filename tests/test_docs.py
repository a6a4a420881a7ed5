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
from tests.systems import words_in_cmd

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))


def blocks(path, language):
    return re.findall(rf"^```{language}\n(.*?)^```", path.read_text(encoding="utf-8"), re.M | re.S)


def prose(path):
    return re.sub(r"^```.*?^```", "", path.read_text(encoding="utf-8"), flags=re.M | re.S)


def links(path):
    """The file and the anchor of each relative link."""
    found = re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose(path))
    return [((path.parent / file).resolve() if file else path, anchor) for file, anchor in found]


def anchors(path):
    """Those that GitHub gives to the headings."""
    headings = re.findall(r"^#+ (.*)", prose(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@each_page
def test_commands(path, cli):
    """Below a command, `...` stands for any text. Unless `[exit N]` ends it, it must succeed."""
    for block in blocks(path, "console"):
        for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, _, shown = example.partition("\n")
            shown, _, code = shown.partition("[exit ")
            run = cli(*shlex.split(command)[1:])
            assert run.code == int(code[:1] or 0), run.err
            pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
            assert not shown or re.fullmatch(pattern, " ".join((run.out + run.err).split())), (
                run.out
            )


@each_page
def test_commands_paste_in_cmd_too(path):
    lines = "".join([*blocks(path, "console"), *blocks(path, "sh")]).splitlines()
    in_prose = re.findall(r"`((?:fourfold |--)[^`]*)`", prose(path).replace("\n", " "))
    for line in [*filter(re.compile(r"(\$ )?(fourfold|pip) ").match, lines), *in_prose]:
        assert words_in_cmd(line) == shlex.split(line, comments=True)


def test_and_so_do_the_examples_of_the_help(cli):
    commands = re.findall(r"^  fourfold (\w+)", cli("--help").out, re.M)
    pages = "".join(cli(command, "--help").out for command in commands)
    examples = re.findall(r"^  (fourfold .*)", pages, re.M)
    assert len(examples) > len(commands) > 5
    assert list(map(words_in_cmd, examples)) == list(map(shlex.split, examples))


@each_page
def test_python(path):
    text = "\n".join(blocks(path, "pycon"))
    examples = doctest.DocTestParser().get_doctest(text, {}, path.name, str(path), 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0


@each_page
def test_every_relative_link_leads_to_a_file_and_to_its_heading(path):
    for file, anchor in links(path):
        assert file.exists(), file
        assert not anchor or anchor in anchors(file), f"{file.name}#{anchor}"


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    assert set(PAGES) - {ROOT / "README.md", index} <= {file for file, _ in links(index)}


def test_docstrings():
    names = [module.name for module in pkgutil.walk_packages(fourfold.__path__, "fourfold.")]
    modules = [fourfold, *(importlib.import_module(n) for n in names if "__main__" not in n)]
    found = [test for module in modules for test in doctest.DocTestFinder().find(module)]
    results = [doctest.DocTestRunner().run(test) for test in found if test.examples]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def test_the_schema_is_that_of_the_types():
    assert (ROOT / "src/fourfold/schema.json").read_text(encoding="utf-8") == schema(), (
        "run: make docs"
    )


def test_the_metric_reference_is_current():
    assert (ROOT / "docs/metrics.md").read_text(encoding="utf-8") == page(), "run: make docs"
