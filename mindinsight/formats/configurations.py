"""Files of settings in JSON or YAML, and lists of packages as pip and conda write them."""

from __future__ import annotations

import json
import re
from typing import Any

from mindinsight.core.errors import FormatError
from mindinsight.formats.text_files import text_of
from mindinsight.formats.yaml_document import read_yaml

ENDINGS = (".json", ".yaml", ".yml")

_NAME = r"(?P<name>[A-Za-z0-9][\w.-]*)"
_REQUIREMENT = re.compile(rf"{_NAME}\s*(?:\[[\w\s,.-]*\])?\s*(?P<version>(?:[<>@]|[=~!]=).*)?")
_CONDA = re.compile(rf"{_NAME}=(?P<version>\d[^=\s]*)=\S+")
_EDITABLE = re.compile(rf"-e\s+(?P<version>\S+)[#&]egg={_NAME}.*")
_ROW = re.compile(rf"{_NAME}\s+(?P<version>\d\S*).*")
_HEADER = re.compile(r"^(?:Package|# Name) +Version", re.MULTILINE)
_REMARK = re.compile(r"(?:^|\s)#.*|\s--hash.*|\\$|^\[notice\].*")


def read_settings(data: bytes, is_json: bool) -> dict[str, Any]:
    try:
        settings = json.loads(text_of(data)) if is_json else read_yaml(data).value
        json.dumps(settings, ensure_ascii=False).encode()  # Refuses escapes that are no characters.
    except json.JSONDecodeError as error:
        raise FormatError(f"it is not valid JSON in line {error.lineno} ({error.msg})") from None
    except UnicodeError:
        raise FormatError("it has an escape that stands for no character") from None
    except (ValueError, RecursionError):
        raise FormatError("it is nested too deeply, or a number in it is too long") from None
    if not isinstance(settings, dict):
        raise FormatError("it holds no `name: value` pairs")
    return settings


def package_name(name: str) -> str:
    """The one spelling that pip takes all others to mean."""
    return re.sub(r"[-_.]+", "-", name).lower()


def read_packages(text: str) -> tuple[dict[str, str], list[int]]:
    """Versions by name, and the numbers of the lines without a package. A range stays as it is."""
    forms = [_ROW] if _HEADER.search(text) else [_REQUIREMENT, _CONDA, _EDITABLE]
    versions: dict[str, str] = {}
    others = []
    for number, line in enumerate((_REMARK.sub("", raw).strip() for raw in text.splitlines()), 1):
        wanted, _, marker = line.partition(";")
        if found := next(filter(None, (form.fullmatch(wanted) for form in forms)), None):
            version = "".join((found["version"] or "any").split()).lstrip("=@")
            version += f"; {marker.strip()}" if marker else ""
            known = versions.get(name := package_name(found["name"]), version)
            versions[name] = version if known == version else f"{known} or {version}"
        elif line.strip("- ") and not _HEADER.match(line):
            others.append(number)
    return versions, others
