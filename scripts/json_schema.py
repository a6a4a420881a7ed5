"""Print schema.json from the types of the document: make docs"""

import dataclasses
import json
import typing
from collections.abc import Mapping, Sequence
from types import NoneType, UnionType

from fourfold.core.estimate import Estimate
from fourfold.questions import QUESTIONS
from fourfold.report import shapes
from fourfold.report.outline import OUTLINES

SIMPLE = {
    str: {"type": "string"},
    int: {"type": "integer", "minimum": 0},
    bool: {"type": "boolean"},
    NoneType: {"type": "null"},
    float: {"$ref": "#/$defs/Number"},
    Estimate: {"$ref": "#/$defs/Estimate"},
    typing.Any: {},
}
NUMBER = {
    "description": "A number; null where it is undefined.",
    "anyOf": [{"type": ["number", "null"]}, {"enum": ["inf", "-inf"]}],
}
ESTIMATE = {
    "type": "object",
    "required": ["value", "low", "high", "method"],
    "properties": {
        **dict.fromkeys(("value", "low", "high"), SIMPLE[float]),
        "method": {"type": ["string", "null"]},
        "reason": {"description": "Why the value or its limits are null.", "type": "string"},
        "p": {"description": "For a difference: the two-sided p-value.", **SIMPLE[float]},
        "threshold": {"description": "For a metric with a parameter.", **SIMPLE[float]},
        **{
            rate: {"description": "At that threshold.", **SIMPLE[float]}
            for rate in ("recall", "false_positive_rate", "precision")
        },
    },
    "if": {"properties": {"low": {"type": "null"}}},
    "then": {"required": ["reason"]},
}


def described(kind, definitions):
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is typing.Annotated:
        return {"description": arguments[1], **described(arguments[0], definitions)}
    if origin is typing.Literal:
        return {"enum": list(arguments)}
    if origin in (typing.Union, UnionType):
        return {"anyOf": [described(each, definitions) for each in arguments]}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": described(arguments[1], definitions)}
    if origin in (Sequence, list, tuple):
        return {"type": "array", "items": described(arguments[0], definitions)}
    if origin is typing.NotRequired:
        return described(arguments[0], definitions)
    if kind in SIMPLE:
        return SIMPLE[kind]
    if kind.__name__ not in definitions:
        definitions[kind.__name__] = {}  # it may hold itself
        definitions[kind.__name__] = record(kind, definitions)
    return {"$ref": f"#/$defs/{kind.__name__}"}


def record(kind, definitions):
    hints = typing.get_type_hints(kind, include_extras=True)
    if typing.is_typeddict(kind):
        required = [name for name in hints if name in kind.__required_keys__]
    else:
        fields = dataclasses.fields(kind)
        required = [f.name for f in fields if f.default is f.default_factory is dataclasses.MISSING]
    summary = (kind.__doc__ or "").partition("\n")[0]
    return {
        **({"description": summary} if summary.endswith(".") else {}),
        "type": "object",
        "required": required,
        "properties": {name: described(hint, definitions) for name, hint in hints.items()},
    }


def schema():
    # Each question registers its outline as it is loaded.
    list(QUESTIONS.values())
    definitions = {"Number": NUMBER, "Estimate": ESTIMATE}
    document = record(shapes.Document, definitions)
    outlines = (OUTLINES[kind] for kind in sorted(OUTLINES, key=lambda kind: kind.__name__))
    for keys in filter(None, (outline.keys for outline in outlines)):
        own = record(typing.get_type_hints(keys)["return"], definitions)
        document["properties"] |= own["properties"]
    kinds = {kind: keys for each in QUESTIONS.values() for kind, keys in each.kinds.items()}
    document["properties"]["kind"] = {"enum": list(kinds)}
    by_kind = [
        {"if": {"properties": {"kind": {"const": kind}}}, "then": {"required": keys}}
        for kind, keys in kinds.items()
    ]
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "A fourfold result"}
    return json.dumps(head | document | {"allOf": by_kind, "$defs": definitions}, indent=1) + "\n"


if __name__ == "__main__":
    print(schema(), end="")
