"""Saying why a file did not parse, without quoting it.

A file may be private, and only have the name of one that we read. Libraries quote their input in
their errors, so their text is passed on only where it is known to hold none.
"""

from __future__ import annotations

import csv
import json
import re
import sqlite3
import zlib

import msgspec

from mindinsight.core.errors import MindInsightError, reason

_NEVER_QUOTING = (
    MindInsightError,
    OSError,
    EOFError,
    RecursionError,
    csv.Error,
    json.JSONDecodeError,
    msgspec.DecodeError,
    zlib.error,
)
# These name types and fields of our own schemas, as the path to a value does.
_SCHEMA_MISMATCHES = ("Expected `", "Object missing required field")
_JSON_PATH = re.compile(r" - at `\$[\w.\[\]]*`$")
_QUOTATION_MARK = re.compile("['\"]")


def parse_failure(error: BaseException, otherwise: str = "it is damaged") -> str:
    """The cause and, if the error has it, the place. An unknown kind of error gives `otherwise`."""
    text = reason(error)
    if isinstance(error, msgspec.ValidationError) and not text.startswith(_SCHEMA_MISMATCHES):
        path = _JSON_PATH.search(text)
        return "a value is not allowed" + (path[0] if path else "")
    if isinstance(error, UnicodeError):
        return "it holds text that is not UTF-8"
    if isinstance(error, sqlite3.Error):  # SQLite's own words come first.
        return re.split("[(:'\"]", text)[0].strip()
    return text if isinstance(error, _NEVER_QUOTING) else otherwise


def unless_quoting(text: str, otherwise: str) -> str:
    """For messages that put all input in quotation marks, as `repr` does."""
    return otherwise if _QUOTATION_MARK.search(text) else text
