"""The watchpoints that are saved for a base folder. They hold for all its dumps and trainings."""

from __future__ import annotations

from collections.abc import Sequence

import msgspec

from mindinsight.debugger.conditions import RECOMMENDED, Watchpoint
from mindinsight.store.store import Store

_SETTING = "watchpoints"


def saved_watchpoints(store: Store) -> list[Watchpoint]:
    """The recommended ones, until others are saved."""
    text = store.notebook.setting(store.base_dir, store.runs.values(), _SETTING)
    if text is None:
        return list(RECOMMENDED.values())
    return msgspec.json.decode(text, type=list[Watchpoint])


def save_watchpoints(store: Store, watchpoints: Sequence[Watchpoint] | None) -> None:
    """None goes back to the recommended ones."""
    text = None if watchpoints is None else msgspec.json.encode(watchpoints).decode()
    store.notebook.save_setting(store.base_dir, store.runs.values(), _SETTING, text)
