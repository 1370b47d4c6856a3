"""Claims that were dismissed or sent, kept in the notebook with their run's folder."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from mindinsight.core.files import real_path
from mindinsight.core.findings import SEVERITIES, Severity
from mindinsight.doctor.claims import key_of
from mindinsight.doctor.results import Claim
from mindinsight.store.run import Run
from mindinsight.store.store import Store

VERSION = 1


class Marked(msgspec.Struct):
    """Each claim's key, with how grave it was. One that has become graver counts as new."""

    claims: dict[str, Severity] = {}
    version: int = VERSION

    def __contains__(self, claim: Claim) -> bool:
        known = self.claims and self.claims.get(key_of(claim))
        return bool(known and SEVERITIES.index(known) >= SEVERITIES.index(claim.severity))

    def add(self, claim: Claim) -> None:
        self.claims[key_of(claim)] = claim.severity


class Marks:
    """`purpose` tells one set from another."""

    def __init__(self, store: Store, purpose: str) -> None:
        self._store, self._setting = store, f"doctor {purpose}"

    def of(self, names: Iterable[str]) -> dict[str, Marked]:
        """By the names of runs."""
        places = {name: self._place(name) for name in names}
        texts = self._store.notebook.settings(self._setting, dict(places.values()))
        return {name: _decoded(texts.get(folder)) for name, (folder, _) in places.items()}

    def change(self, claim: Claim, is_marked: bool) -> None:
        name = claim.run or "."
        marked = self.of([name])[name]
        marked.add(claim)
        if not is_marked:
            del marked.claims[key_of(claim)]
        text = msgspec.json.encode(marked).decode() if marked.claims else None
        self._store.notebook.save_setting(*self._place(name), self._setting, text)

    def _place(self, name: str) -> tuple[Path, Collection[Run]]:
        if run := self._store.runs.get(name):
            return run.remembered(Marks, lambda: real_path(run.path)), [run]
        return self._store.base_dir / name, ()


def _decoded(text: str | None) -> Marked:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(text, type=Marked) if text else Marked()
    return Marked()
