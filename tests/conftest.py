import gc
import json
import math
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from fourfold.cli import main
from tests.documents import validate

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
def treat_as_large(monkeypatch):
    """Sets whether every file goes to DuckDB as a large one would, or none does."""

    def treat(is_large=True):
        size = 0 if is_large else math.inf
        monkeypatch.setattr("fourfold.data.sources.delimited.LARGE_FILE", size)

    return treat
