"""Pieces that several routes' schemas share."""

from __future__ import annotations

from typing import Any

from marshmallow import Schema, fields, validate

# The most that a JavaScript number or a step can sensibly be.
_FARTHEST = 1e19


def number(**options: Any) -> fields.Raw:
    """A number, or the name of one that JSON cannot hold."""
    names = {"type": "string", "enum": ["NaN", "Infinity", "-Infinity"]}
    return fields.Raw(metadata={"oneOf": [{"type": "number"}, names]}, **options)


def many(item: Any, **options: Any) -> fields.List[Any]:
    """A required list of a field, or of objects with a schema."""
    inner = fields.Nested(item) if isinstance(item, type) else item
    return fields.List(inner, required=True, **options)


def maybe(field: Any) -> Any:
    """A value that is always there, but may be null."""
    return field(required=True, allow_none=True)


def texts() -> fields.List[Any]:
    """A list of texts that may be left out."""
    return fields.List(fields.String(), load_default=list)


def whole(**options: Any) -> fields.Integer:
    """An integer that NumPy can add to another."""
    return fields.Integer(validate=validate.Range(-(2**61), 2**61), **options)


def bound(description: str) -> fields.Float:
    """One end of a range. Left out, it is the end of the data."""
    limits = validate.Range(-_FARTHEST, _FARTHEST)
    return fields.Float(load_default=None, validate=limits, metadata={"description": description})


def expected_version() -> fields.String:
    """Makes the saving of a whole document conditional."""
    description = "The `version` that was read. If it has changed since, the answer is 409."
    return fields.String(load_default=None, metadata={"description": description})


def complete() -> fields.Boolean:
    """Turns off the limits that keep an answer small enough to draw."""
    description = "Give every row and point, as a download needs."
    return fields.Boolean(load_default=False, metadata={"description": description})


class Nothing(Schema):
    pass


class SeriesName(Schema):
    run = fields.String(required=True)
    tag = fields.String(required=True)


class Mistake(Schema):
    filter = fields.String(required=True)
    start = fields.Integer(required=True)
    end = fields.Integer(required=True)


class Error(Schema):
    mistake = fields.Nested(Mistake, metadata={"description": "The characters of a filter."})
    stored = fields.Dict(
        keys=fields.String(),
        values=fields.String(),
        metadata={"description": "In a conflict, the texts that are stored now, by field."},
    )
    error_code = fields.String(required=True)
    error_msg = fields.String(required=True)


class Diagnostic(Schema):
    file = fields.String(required=True)
    offset = fields.Integer(required=True, allow_none=True)
    message = fields.String(required=True)


class Figures(Schema):
    count = fields.Integer(required=True)
    nan = fields.Integer(required=True)
    positive_infinity = fields.Integer(required=True)
    negative_infinity = fields.Integer(required=True)
    min = fields.Float(required=True, allow_none=True)
    max = fields.Float(required=True, allow_none=True)
    mean = fields.Float(required=True, allow_none=True)
