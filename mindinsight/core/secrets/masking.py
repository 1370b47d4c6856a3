"""Masking the credentials in a config, a command line or a logged text."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

from mindinsight.core.secrets.assignments import masked_assignments
from mindinsight.core.secrets.commands import masked_arguments, masked_options
from mindinsight.core.secrets.forms import MASK, masked_forms
from mindinsight.core.secrets.names import is_secret, is_secret_number


def masked(value: Any, name: str = "") -> Any:
    """A copy of a value in which each credential is `***`.

    Args:
        value: Text, a number, a list such as a command line, or a dictionary. They may be nested.
        name: The value's name, with dots between the levels of a config.

    >>> masked({"hub": {"token": "abc"}, "eos_token": "</s>"})
    {'hub': {'token': '***'}, 'eos_token': '</s>'}
    """
    if type(value) in (int, float):
        return MASK if is_secret_number(name, value) else value
    if isinstance(value, str):
        return MASK if is_secret(name, value) else _masked_setting(value)
    try:
        if isinstance(value, dict):
            return {key: masked(item, _name_of(key, value, name)) for key, item in value.items()}
        if isinstance(value, list):
            return list(_masked_items(value, name))
    except RecursionError:  # What cannot be examined is not shown.
        return MASK
    return value


def masked_text(text: str) -> str:
    """Logged text in which each credential is `***`. Prose and generated samples stay as they are.

    >>> masked_text('token: hello, {"hub_token": "abc"}')
    'token: hello, {"hub_token": "***"}'
    """
    return _masked_within(text, is_setting=False)


@lru_cache(maxsize=4096)  # The runs of a sweep have mostly the same values.
def _masked_setting(text: str) -> str:
    return _masked_within(text, is_setting=True)


def _masked_within(text: str, is_setting: bool) -> str:
    mask_quoted = partial(_masked_within, is_setting=is_setting)
    return masked_assignments(masked_options(masked_forms(text), mask_quoted), is_setting)


def _name_of(key: Any, section: dict[Any, Any], section_name: str) -> str:
    """In `{"name": "HF_TOKEN", "value": …}`, the value's name is beside it."""
    if key == "value" and isinstance(name := section.get("name", section.get("key")), str):
        key = name
    return f"{section_name}.{key}" if section_name else str(key)


def _masked_items(items: list[Any], name: str) -> Iterator[Any]:
    """Any list may be a command line, in which a number too may be an option's value."""
    arguments = [str(item) if isinstance(item, (str, int)) else "" for item in items]
    for item, argument, shown in zip(items, arguments, masked_arguments(arguments)):
        yield masked(item if shown == argument else shown, name)
