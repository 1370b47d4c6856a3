"""What a user has set for the doctor, and how that is kept in the notebook."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import msgspec

from mindinsight.core.errors import FormatError, InvalidValueError
from mindinsight.core.text import path_text, suggestion
from mindinsight.doctor.catalogue import Catalogue, Rule
from mindinsight.doctor.roles import ROLES
from mindinsight.store.notebook import version_of
from mindinsight.store.run import Run
from mindinsight.store.store import Store

VERSION = 1
_SETTING = "doctor"


class Choices(msgspec.Struct, frozen=True):
    """`limits` are named `RULE.LIMIT`, and `tags` by their roles. An empty tag means none."""

    off: list[str] = []
    limits: dict[str, float] = {}
    tags: dict[str, str] = {}
    golden: str = ""
    version: int = VERSION

    def limits_of(self, rule: Rule) -> dict[str, float]:
        named = ((name.rpartition("."), value) for name, value in self.limits.items())
        own = {limit: value for (name, _, limit), value in named if name == rule.name}
        return {limit: own[limit] for limit in rule.limits if limit in own} if own else {}

    def changed(
        self,
        catalogue: Catalogue,
        off: Iterable[str] = (),
        on: Iterable[str] = (),
        limits: Mapping[str, float] | None = None,
        tags: Mapping[str, str] | None = None,
        golden: str | None = None,
    ) -> Choices:
        """Only what is given is checked, since a saved rule may be of a plug-in that is gone."""
        off, on = ([_rule(catalogue, name).name for name in names] for names in (off, on))
        for name, value in (limits or {}).items():
            _check_limit(catalogue, name, value)
        for role in (role for role in tags or () if role not in ROLES):
            raise InvalidValueError(f"{role!r} is no role. Use one of: {', '.join(ROLES)}.")
        return Choices(
            sorted({*self.off, *off}.difference(on)),
            {**self.limits, **{name: float(value) for name, value in (limits or {}).items()}},
            {**self.tags, **(tags or {})},
            self.golden if golden is None else golden,
        )


def _rule(catalogue: Catalogue, name: str) -> Rule:
    if name not in catalogue.rules:
        raise InvalidValueError(f"There is no rule {name!r}.{suggestion(name, catalogue.rules)}")
    return catalogue.rules[name]


def _check_limit(catalogue: Catalogue, name: str, value: float) -> None:
    rule, dot, limit = name.rpartition(".")
    if not dot:
        raise InvalidValueError(f"A limit is named like loss-spike.excess, not {name!r}.")
    if limit not in (own := _rule(catalogue, rule).limits):
        known = f"Its limits are: {', '.join(own)}." if own else "It has none."
        raise InvalidValueError(f"The rule {rule} has no limit {limit!r}. {known}")
    is_own = catalogue.rules[rule] not in catalogue.plug_ins
    if not isinstance(value, (int, float)) or not (0 if is_own else -math.inf) < value < math.inf:
        raise InvalidValueError(f"{name} must be a{' positive' * is_own} number, not {value!r}.")


def saved_choices(store: Store) -> Choices:
    """Those of the base folder, or else of the nearest folder above it that has any."""
    folders: dict[Path, Collection[Run]] = dict.fromkeys(store.base_dir.parents, ())
    found = store.notebook.settings(_SETTING, {store.base_dir: store.runs.values(), **folders})
    if not found:
        return Choices()
    folder, text = next(iter(found.items()))
    try:
        if (choices := msgspec.json.decode(text, type=Choices)).version <= VERSION:
            return choices
    except msgspec.DecodeError:
        pass
    raise FormatError(
        f"The doctor's settings for {path_text(folder)} are of a newer MindInsight. Upgrade it, or "
        "drop them with mindinsight doctor --reset."
    )


def choices_version(store: Store) -> str:
    """Changes whenever other choices are saved for the base folder."""
    return version_of(store.notebook.setting(store.base_dir, store.runs.values(), _SETTING))


def save_choices(
    store: Store, choices: Choices | None, expected_version: str | None = None
) -> None:
    """None drops them. Raises ConflictError if the saved ones are not of the expected version."""
    text = msgspec.json.encode(choices).decode() if choices else None
    store.notebook.save_setting(
        store.base_dir, store.runs.values(), _SETTING, text, expected_version
    )
