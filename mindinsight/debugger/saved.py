"""The watchpoints that are saved for a base folder. They hold for all its dumps and trainings."""

from __future__ import annotations

from collections.abc import Sequence

import msgspec

from mindinsight.core.errors import FormatError
from mindinsight.debugger.conditions import RECOMMENDED, Watchpoint
from mindinsight.store.notebook import version_of
from mindinsight.store.store import Store

_SETTING = "watchpoints"


def saved_watchpoints(store: Store) -> list[Watchpoint]:
    """The recommended ones, until others are saved."""
    text = store.notebook.setting(store.base_dir, store.runs.values(), _SETTING)
    if text is None:
        return list(RECOMMENDED.values())
    try:
        return msgspec.json.decode(text, type=list[Watchpoint])
    except msgspec.DecodeError as error:
        raise FormatError(f"The saved watchpoints cannot be read: {error}.") from None


def watchpoints_version(store: Store) -> str:
    """Changes whenever other watchpoints are saved."""
    return version_of(store.notebook.setting(store.base_dir, store.runs.values(), _SETTING))


def save_watchpoints(
    store: Store, watchpoints: Sequence[Watchpoint] | None, expected_version: str | None = None
) -> None:
    """None goes back to the recommended ones.

    Raises ConflictError if the saved ones are not of the expected version.
    """
    text = None if watchpoints is None else msgspec.json.encode(watchpoints).decode()
    store.notebook.save_setting(
        store.base_dir, store.runs.values(), _SETTING, text, expected_version
    )
