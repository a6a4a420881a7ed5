import gc
import json
import math
import tempfile
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from fourfold.cli import main
from tests.documents import validate
from tests.internals import LIMITS, STEPS, locate, spy
from tests.locks import open_under

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")
gc.set_threshold(20_000)


def pytest_collection_finish():
    """What is imported by now lasts the whole run, so no collection need go through it again."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def _english(monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en")


@pytest.fixture(autouse=True)
def _closed_before_removal(monkeypatch):
    """Fails any test in which a temporary folder goes while a file in it is open."""
    remove, still_open = tempfile.TemporaryDirectory.cleanup, []

    def cleanup(folder):
        still_open.extend(open_under(folder.name))
        remove(folder)

    monkeypatch.setattr(tempfile.TemporaryDirectory, "cleanup", cleanup)
    yield
    assert still_open == [], "Windows could not have removed these"


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return validate(json.loads(self.out))


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return Run(code, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def watch(monkeypatch):
    """Gives a list that gains what one of `STEPS` returns, each time that it runs."""
    return lambda step: spy(monkeypatch, *locate(STEPS[step]))


@pytest.fixture
def wrap(monkeypatch):
    """Has `wrapper(real, *arguments)` run in the place of one of `STEPS`."""

    def wrap_step(step, wrapper):
        owner, name = locate(STEPS[step])
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, **named: wrapper(real, *given, **named))

    return wrap_step


@pytest.fixture
def set_limit(monkeypatch):
    """Changes one of `LIMITS`, so that a few rows do what would take very many."""
    return lambda limit, value: monkeypatch.setattr(*locate(LIMITS[limit]), value)


@pytest.fixture
def treat_as_large(set_limit):
    """Sets whether every file goes to DuckDB as a large one would, or none does."""
    return lambda is_large=True: set_limit("bytes of a large file", 0 if is_large else math.inf)


@pytest.fixture
def _no_charts(wrap):
    """Charts take most of the time of a page, and have their own tests."""
    wrap("list the charts", lambda _real, _found: [])
