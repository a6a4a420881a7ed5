"""The reference data, and checks on JSON documents."""

import json
from importlib.resources import files
from pathlib import Path

from jsonschema_rs import Draft202012Validator

import fourfold as ff

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
SMEAR = {"tp": 190, "fp": 210, "fn": 10, "tn": 3590}
SMEAR_FLAGS = [f"--{cell}={count}" for cell, count in SMEAR.items()]
# The twenty cases that the files in data/cases hold, as (truth, prediction).
PAIRS = [(1, 1)] * 7 + [(0, 1)] * 2 + [(1, 0)] * 3 + [(0, 0)] * 8
TRUTH, PRED = (list(column) for column in zip(*PAIRS, strict=True))
COUNTS = ff.Counts(tp=7, fp=2, fn=3, tn=8)


def load(name):
    return json.loads((DATA / name).read_text(encoding="utf-8"))


def _closed(schema):
    """The published schema lets later releases add keys; today's must all be described."""
    if isinstance(schema, list):
        return [_closed(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    closed = {key: _closed(part) for key, part in schema.items()}
    if schema.get("type") == "object" and "properties" in schema:
        closed["additionalProperties"] = False
    return closed


SCHEMA = json.loads((files("fourfold") / "schema.json").read_text())
_VALIDATOR = Draft202012Validator(_closed(SCHEMA))


def validate(document):
    # The validator would take a tuple for a list.
    assert json.loads(json.dumps(document, allow_nan=False)) == document
    _VALIDATOR.validate(document)
    return document


def figures(result):
    """The document without the account of its source."""
    return {key: value for key, value in result.to_dict().items() if key != "input"}


def limits(estimate):
    return [estimate.low, estimate.high]
