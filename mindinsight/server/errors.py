"""Turning exceptions into MindInsight's error body: `error_code` and `error_msg`."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from enum import IntEnum
from typing import Any

from flask import Response
from marshmallow import ValidationError
from werkzeug.exceptions import HTTPException

from mindinsight.core.errors import (
    ConflictError,
    FilterError,
    MindInsightError,
    NotFoundError,
    RunNotFoundError,
    TooLargeError,
    WriteError,
)
from mindinsight.server.routing import json_response

_log = logging.getLogger(__name__)

_CODE_BASE = 0x50540000
_MISSING = "Missing data for required field."


class Code(IntEnum):
    """The last four digits of an `error_code`, as MindInsight 2.3 numbers them."""

    UNKNOWN = 0x0000
    TYPE = 0x0001
    VALUE = 0x0002
    MISSING = 0x0003
    PERMISSION = 0x0008
    LINEAGE_VALUE = 0x2081
    LINEAGE_SEARCH = 0x2218
    ROUTE = 0x5001
    METHOD = 0x5002
    RUN = 0x5005
    NODE = 0x5009
    PLUGIN = 0x500B
    GRAPH = 0x500C
    IMAGE = 0x500D
    SCALAR = 0x500E
    HISTOGRAM = 0x500F
    TENSOR = 0x5012
    OVERSIZED = 0x5013
    TENSOR_STEP = 0x5014
    LANDSCAPE = 0x5017

    @property
    def text(self) -> str:
        return f"{_CODE_BASE + self:08X}"


class CodedError(MindInsightError):
    """An error whose code and status a route has chosen."""

    def __init__(self, code: Code, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.code = code
        self.status = status


def error_response(error: Exception) -> Response | HTTPException:
    if isinstance(error, HTTPException) and error.response is not None:
        return error
    coded = _coded(error)
    body: dict[str, Any] = {"error_code": coded.code.text, "error_msg": str(coded)}
    if isinstance(error, FilterError):
        body["mistake"] = {"filter": error.text, "start": error.start, "end": error.end}
    if isinstance(error, ConflictError):
        body["stored"] = error.stored
    return json_response(body, coded.status)


def _coded(error: Exception) -> CodedError:
    if isinstance(error, CodedError):
        return error
    if isinstance(error, ValidationError):
        problems = list(_problems(error.messages, ()))
        code = Code.VALUE
        if any(problem.endswith(_MISSING) for problem in problems):
            code = Code.MISSING
        elif any(": Not a valid" in problem for problem in problems):
            code = Code.TYPE
        return CodedError(code, " ".join(problems[:5]).encode("utf-8", "replace").decode())
    if isinstance(error, NotFoundError):
        code = Code.RUN if isinstance(error, RunNotFoundError) else Code.VALUE
        return CodedError(code, str(error), 404)
    if isinstance(error, ConflictError):
        return CodedError(Code.VALUE, str(error), 409)
    if isinstance(error, WriteError):
        return CodedError(Code.PERMISSION, str(error), 500)
    if isinstance(error, MindInsightError):
        return CodedError(
            Code.OVERSIZED if isinstance(error, TooLargeError) else Code.VALUE, str(error)
        )
    if isinstance(error, HTTPException):
        status = error.code or 400
        code = {404: Code.ROUTE, 405: Code.METHOD}.get(status, Code.VALUE)
        return CodedError(code, f"{status} {error.name}.", status)
    _log.error("A request failed.", exc_info=error)
    return CodedError(Code.UNKNOWN, "MindInsight failed here. Its log has the details.", 500)


def _problems(messages: Any, path: tuple[str, ...]) -> Iterator[str]:
    if isinstance(messages, dict):
        for name, inner in messages.items():
            yield from _problems(inner, path if name == "_schema" else (*path, str(name)))
    else:
        yield from (f"{'.'.join(path) or 'The request'}: {message}" for message in messages)
