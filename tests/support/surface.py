"""The public surface, as the code has it.

As a program it writes docs/reference.md, or with `--pin` the promises in tests/surface.json.
"""

import dataclasses
import inspect
import json
import re
import sys
from enum import Enum
from importlib import import_module

import click

from mindinsight.cli import PROGRAMS
from mindinsight.server.app import openapi
from tests.support.processes import ROOT

PINNED = ROOT / "tests" / "surface.json"
REFERENCE = ROOT / "docs" / "reference.md"
_PACKAGES = [
    "accuracy",
    "converter",
    "debugger",
    "explainer",
    "landscape",
    "optimizer",
    "vulkan",
    "wizard",
]
_RESULTS = {"Dashboard", "Experiment", "Graph", "Job", "Profile", "Run", "Table"}
_INTRODUCTION = """# Reference

`make generate` writes this page from the code. An argument in [brackets] is optional.
[Commands](commands.md), [The server](server.md#routes) and [Python](python.md) explain them."""


def commands(command=None, name=""):
    """Each of click's, by the words that call it."""
    if command is None:
        for program in PROGRAMS:
            module = "mindinsight.cli" + ("" if program == "mindinsight" else f".{program}")
            yield from commands(import_module(module).main, program)
        return
    yield name, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for part in command.list_commands(context):
            yield from commands(command.get_command(context, part), f"{name} {part}")


def _optional(name, is_required):
    return name if is_required else f"[{name}]"


def _flags(command):
    return [
        _optional(name.upper() if isinstance(one, click.Argument) else name, one.required)
        for one in command.params
        for name in (*one.opts, *one.secondary_opts)
    ]


def _routes():
    description = openapi()
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            given = {one["name"]: one["required"] for one in operation.get("parameters", [])}
            if "requestBody" in operation:
                body = operation["requestBody"]["content"]["application/json"]["schema"]
                if "$ref" in body:
                    body = description["components"]["schemas"][body["$ref"].rpartition("/")[2]]
                given = {key: key in body.get("required", []) for key in body.get("properties", {})}
            yield f"{method.upper()} {path}", [_optional(*one) for one in sorted(given.items())]


def _parameters(function):
    found = []
    for one in inspect.signature(function).parameters.values():
        if one.kind is one.KEYWORD_ONLY and not any("*" in name for name in found):
            found.append("*")
        stars = {one.VAR_POSITIONAL: "*", one.VAR_KEYWORD: "**"}.get(one.kind, "")
        found.append(_optional(stars + one.name, one.default is one.empty and not stars))
    return [name for name in found if name != "self"]


def _names():
    """A class's member is public if the manual names it."""
    pages = (path.read_text() for path in REFERENCE.parent.glob("*.md") if path != REFERENCE)
    documented = set(re.findall(r"[`.](\w+)", " ".join(pages)))
    for package in ("mindinsight", *(f"mindinsight.{name}" for name in _PACKAGES)):
        module = import_module(package)
        for name in sorted({*module.__all__, *getattr(module, "_MODULES", ())}):
            thing = getattr(module, name)
            yield f"{package}.{name}", _parameters(thing) if _is_called(name, thing) else []
            members = _members(thing) if inspect.isclass(thing) else []
            methods = {key: one for key, one in members if key in documented and callable(one)}
            if fields := [key for key, _ in members if key in documented and key not in methods]:
                yield f"{package}.{name} has", [f"[{key}]" for key in fields]
            for key, method in methods.items():
                yield f"{package}.{name}.{key}", _parameters(method)


def _is_called(name, thing):
    """Users get results and errors from us, so how those are made is no promise."""
    if not callable(thing) or not getattr(thing, "__module__", "").startswith("mindinsight"):
        return False
    is_record = inspect.isclass(thing) and issubclass(thing, (Exception, Enum, tuple))
    is_result = is_record or dataclasses.is_dataclass(thing) or name in _RESULTS
    return name == "Symptom" or not is_result


def _members(kind):
    found = {}
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("mindinsight"):
            found |= {**dict.fromkeys(vars(base).get("__annotations__", ())), **vars(base)}
    return sorted((name, value) for name, value in found.items() if name[0] != "_")


def surface():
    return {
        "Commands": {name: _flags(command) for name, command in commands()},
        "Routes": dict(sorted(_routes())),
        "Python": dict(_names()),
    }


def breaks(old, new):
    """What a program that was written against `old` could no longer do."""
    for part, entries in old.items():
        for name, before in entries.items():
            if (now := new[part].get(name)) is None:
                yield f"{name} is gone"
                continue
            names = [one.strip("[]") for one in now]
            lost = (one for one in before if one.strip("[]") not in (*names, "*"))
            yield from (f"{name} lost {one}" for one in lost)
            required = (one for one in now if one[0] not in "[*" and one not in before)
            yield from (f"{name} requires {one}" for one in required)
            placed = [
                one.strip("[]")
                for one in (before[: before.index("*")] if "*" in before else before)
            ]
            if part == "Python" and not name.endswith(" has") and names[: len(placed)] != placed:
                yield f"{name} takes its arguments in another order"


def _page(parts):
    lines = [_INTRODUCTION]
    for part, entries in parts.items():
        lines += ["", f"## {part}", "", "| Name | Arguments |", "|---|---|"]
        for name, arguments in entries.items():
            name, has, _ = name.partition(" has")
            words = " ".join(one.strip("[]") if has else one for one in arguments)
            lines.append(f"| `{name}`{has} | {words and f'`{words}`'} |")
    return "\n".join(lines) + "\n"


def _pin(parts):
    if broken := list(breaks(json.loads(PINNED.read_text()), parts)) if PINNED.exists() else []:
        sys.exit("\n".join(["This would break programs:", *broken]))
    text = json.dumps(parts, indent=1)
    PINNED.write_text(re.sub(r"\n   |\n  (?=\])", "", text) + "\n")


if __name__ == "__main__":
    _pin(surface()) if "--pin" in sys.argv else REFERENCE.write_text(_page(surface()))
