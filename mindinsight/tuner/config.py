"""The YAML file that describes a study."""

from __future__ import annotations

import math
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mindinsight.core.errors import FormatError, InvalidValueError, reason
from mindinsight.core.files import expanded
from mindinsight.core.settings import folder_path
from mindinsight.core.text import path_text
from mindinsight.formats.yaml_document import read_yaml
from mindinsight.lineage.cells import identity, is_number
from mindinsight.lineage.columns import PARAMETER, group_of
from mindinsight.model.goal import Goal
from mindinsight.model.metric_names import goal_of_name
from mindinsight.store.documents import small_file
from mindinsight.tuner.section import Section, are_finite
from mindinsight.tuner.space import Choice, Range, Space

METHODS = ("ucb", "pi", "ei")
# The parameters that MindSpore's lineage has fields for, and their types.
_SYSTEM_DEFINED = {"learning_rate": "float", "batch_size": "int", "epoch": "int"}
_KEYS = ("command", "summary_base_dir", "tuner", "target", "parameters", "pruner")
_SHELL_WORDS = ("|", "||", "&&", ";", ">", ">>", "<", "2>&1", "&")


@dataclass(frozen=True)
class Target:
    """`columns` are those of the run table that may hold it, the likeliest first."""

    name: str
    goal: Goal
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Pruning:
    """`tag` is the curve to judge by, if not the target's own."""

    tag: str | None
    goal: Goal
    warmup_steps: int | None
    least_runs: int


@dataclass(frozen=True)
class Config:
    name: str
    command: tuple[str, ...]
    base_dir: Path
    tuner: str
    """`tpe`, `random`, or one of METHODS for a Gaussian process."""
    target: Target
    space: Space
    user_defined: tuple[str, ...]
    pruning: Pruning | None


def read_config(path: str | os.PathLike[str]) -> Config:
    file = path_text(path)
    try:
        document = read_yaml(small_file(expanded(path)))
    except (OSError, FormatError) as error:
        raise InvalidValueError(f"{file} cannot be read: {reason(error)}.") from None
    if not isinstance(document.value, dict):
        raise InvalidValueError(f"{file} holds no `key: value` pairs, so it describes no study.")
    if document.value.keys().isdisjoint(_KEYS):
        raise InvalidValueError(
            f"{file} has none of the keys {', '.join(_KEYS)}, so it describes no study."
        )
    root = Section(file, document, (), document.value)
    for repeated in document.repeated:
        raise root.mistake("is given twice.", *repeated)
    root.only(*_KEYS)

    target, parameters = _target(root.section("target")), root.section("parameters")
    if not parameters.values:
        raise root.mistake("lists no parameter.", "parameters")
    sections = {name: parameters.section(name) for name in parameters.values}
    is_system = {name: _is_system_defined(name, section) for name, section in sections.items()}
    return Config(
        name=path_text(Path(path).stem),
        command=_command(root),
        base_dir=_base_dir(root),
        tuner=_tuner(root.section("tuner")),
        target=target,
        space={name: _values(name, section, is_system[name]) for name, section in sections.items()},
        user_defined=tuple(name for name in sections if not is_system[name]),
        pruning=_pruning(root.section("pruner"), target) if "pruner" in root.values else None,
    )


def _command(root: Section) -> tuple[str, ...]:
    text = root.text("command")
    try:
        words, as_written = shlex.split(text), shlex.split(text, posix=False)
    except ValueError as error:
        raise root.mistake(
            f"cannot be split into words: {str(error).lower()}.", "command"
        ) from None
    if not words:
        raise root.mistake("is empty.", "command")
    for word in set(as_written).intersection(_SHELL_WORDS):
        raise root.mistake(
            f"runs without a shell, so {word} means nothing. Use: sh -c '…'", "command"
        )
    return tuple(words)


def _base_dir(root: Section) -> Path:
    text = root.text("summary_base_dir")
    if "://" in text or os.path.isfile(text):
        raise root.mistake(f"must be a local folder, not {text!r}.", "summary_base_dir")
    return folder_path(text)


def _tuner(section: Section) -> str:
    name: str = section.only("name", "args").one_of("name", ("gp", "tpe", "random"))
    arguments = section.section("args", {})
    if name != "gp" and arguments.values:
        raise section.mistake(f"is only for the tuner gp, not for {name}.", "args")
    return arguments.only("method").one_of("method", METHODS, METHODS[0]) if name == "gp" else name


def _goal(section: Section, name: str, default: Goal | None) -> Goal:
    """A study has no curves to infer a direction from when it begins, so it asks."""
    if chosen := section.one_of("goal", [goal.value for goal in Goal], None):
        return Goal(chosen)
    if default is None:
        raise section.mistake(
            f"is missing, and the name {name!r} does not say whether higher or lower is better. "
            "Set it to minimize or maximize.",
            "goal",
        )
    return default


def _target(section: Section) -> Target:
    name = section.only("name", "group", "goal").text("name")
    group = section.one_of("group", ("system_defined", "metric"), None)
    if group == "system_defined" and name != "loss":
        raise section.mistake(f"must be metric for {name!r}: only loss is system_defined.", "group")
    columns: tuple[str, ...] = (
        f"result:{name}",
        f"last:eval/{name}",
        f"last:{name}",
        f"last:{name}/auto",
    )
    if name == "loss" and group != "metric":
        columns = ("result:loss", "last:loss/auto", "last:loss")
    elif name == "loss":
        columns = ("result:eval_loss", *columns[1:])
    elif group_of(name) != PARAMETER:
        columns = (name, f"{name}/auto")
    return Target(name, _goal(section, name, goal_of_name(name)), columns)


def _pruning(section: Section, target: Target) -> Pruning:
    section.only("name", "tag", "goal", "warmup_steps", "min_runs").one_of("name", ("median",))
    tag = section.text("tag", None)
    goal = _goal(section, tag, target.goal if tag in (None, target.name) else goal_of_name(tag))
    return Pruning(
        tag, goal, section.count("warmup_steps", 0, None), section.count("min_runs", 1, 3)
    )


def _is_system_defined(name: str, section: Section) -> bool:
    section.only("bounds", "choice", "type", "source", "log")
    if not re.fullmatch(r"[\w.]+", name):
        raise section.mistake("is no valid name. Use letters, digits, '_' and '.'.")
    source = section.one_of("source", ("system_defined", "user_defined"), None)
    if source == "system_defined" and name not in _SYSTEM_DEFINED:
        known = ", ".join(_SYSTEM_DEFINED)
        raise section.mistake(f"must be user_defined: only {known} are system_defined.", "source")
    return name in _SYSTEM_DEFINED and source != "user_defined"


def _values(name: str, section: Section, is_system: bool) -> Range | Choice:
    if ("bounds" in section.values) == ("choice" in section.values):
        raise section.mistake("needs either bounds or choice.")
    types = (_SYSTEM_DEFINED[name],) if is_system else ("int", "float")
    if "choice" in section.values:
        return _choice(
            section, section.one_of("type", types, types[0] if is_system else None), is_system
        )
    what = "two rising numbers, such as [0.001, 0.1]"
    low, high = section.get(
        "bounds",
        what,
        lambda v: isinstance(v, list) and len(v) == 2 and are_finite(v) and v[0] < v[1],
    )
    is_int = section.one_of("type", types) == "int"
    is_log = section.get("log", "true or false", lambda value: type(value) is bool, False)
    if low <= 0 and (is_log or is_system):
        raise section.mistake(f"must be above 0 for {'log: true' if is_log else name}.", "bounds")
    if is_int:  # As in MindInsight 2.3, the upper bound is not included.
        low, high = math.ceil(low), math.ceil(high) - 1
        if low > high or max(-low, high) > 2**53:
            raise section.mistake("must include a whole number, and stay within ±2^53.", "bounds")
    return Range(low, high, is_int, is_log)


def _choice(section: Section, kind: str | None, is_system: bool) -> Choice:
    def is_right(value: Any) -> bool:
        if isinstance(value, (str, bool)):
            return kind is None
        return (
            are_finite([value])
            and (kind != "int" or type(value) is int)
            and (not is_system or value > 0)
        )

    sort = {"int": "whole numbers", "float": "numbers", None: "numbers, words or booleans"}[kind]
    what = f"a list of {'positive ' if is_system else ''}{sort}"
    values = section.get(
        "choice", what, lambda v: isinstance(v, list) and v and all(map(is_right, v))
    )
    if "log" in section.values:
        raise section.mistake("is only for bounds.", "log")
    distinct = list({identity(v): float(v) if kind == "float" else v for v in values}.values())
    return Choice(tuple(sorted(distinct) if all(map(is_number, distinct)) else distinct))
