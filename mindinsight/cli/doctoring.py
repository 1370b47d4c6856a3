"""What `doctor` and `report` share."""

from __future__ import annotations

from typing import Any

import click

from mindinsight.cli import options
from mindinsight.cli.choosing import repeatable
from mindinsight.cli.loading import load, report_problems
from mindinsight.core.errors import InvalidValueError
from mindinsight.doctor.choices import Choices, saved_choices
from mindinsight.doctor.doctor import Doctor
from mindinsight.store.store import unloaded_store

rule_options = options.together(
    repeatable("--off", "RULE", "Do not apply this rule."),
    repeatable("--on", "RULE", "Apply this rule, though it was saved as off."),
    repeatable("--set", "RULE.LIMIT=N", "Tune a rule, as in loss-spike.excess=10."),
    repeatable("--tag", "ROLE=TAG", "Name the scalar of a role, as in loss=objective."),
    click.option(
        "--golden", metavar="NAME", help="Compare all dumps with this one, or this run's."
    ),
)


def doctor_for(given: dict[str, Any], may_be_empty: bool = False) -> Doctor:
    store = unloaded_store(given["folder"], given["workspace"], given["cache_size"])
    load(store)
    if not (may_be_empty or store.dumps or store.gradient_tables or store.find_profiles()):
        report_problems(store, is_printed=True)
    return Doctor(store)


def choices_given(doctor: Doctor, given: dict[str, Any]) -> Choices:
    limits = {name: _number(name, text) for name, text in _pairs("--set", given["set"]).items()}
    changes = given["off"], given["on"], limits, _pairs("--tag", given["tag"]), given["golden"]
    return saved_choices(doctor.store).changed(doctor.catalogue, *changes)


def _pairs(flag: str, texts: tuple[str, ...]) -> dict[str, str]:
    for text in (text for text in texts if "=" not in text):
        example = "loss=objective" if flag == "--tag" else "loss-spike.excess=10"
        raise InvalidValueError(f"{flag} takes a name and a value, as in {example}, not {text!r}.")
    return {name: value for name, _, value in (text.partition("=") for text in texts)}


def _number(name: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InvalidValueError(f"{name} must be a number, not {text!r}.") from None
