"""Schemas that follow from the dataclasses which analyses return."""

from __future__ import annotations

import dataclasses
from functools import cache
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from marshmallow import Schema, fields, validate

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.server import schemas

_PLAIN = {int: fields.Integer, float: fields.Float, str: fields.String, bool: fields.Boolean}


@cache
def schema_of(result: type) -> type[Schema]:
    if result is Diagnostic:
        return schemas.Diagnostic
    hints = get_type_hints(result, include_extras=True)
    own = {name: field_of(hint) for name, hint in hints.items()}
    return Schema.from_dict(own, name=result.__name__)


def field_of(hint: Any, **options: Any) -> Any:
    """A field that is always there."""
    sort, parts = get_origin(hint), get_args(hint)
    if sort is Union:
        return field_of(parts[0], allow_none=True)
    options["required"] = True
    if sort is Annotated:  # Only `Unbounded` is.
        return schemas.number(**options)
    if sort is list:
        return fields.List(field_of(parts[0]), **options)
    if sort is Literal:
        return fields.String(validate=validate.OneOf(parts), **options)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return fields.Nested(schema_of(hint), **options)
    return _PLAIN[hint](**options)
