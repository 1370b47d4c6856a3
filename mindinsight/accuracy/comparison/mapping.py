"""What a user says about names that cannot be matched otherwise."""

from __future__ import annotations

import difflib
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from mindinsight.core.errors import FormatError, reason
from mindinsight.core.text import path_text
from mindinsight.formats.yaml_document import YamlDocument, read_yaml
from mindinsight.store.documents import small_file

DEFAULT_FILE = "mapping.yaml"
_MIN_SIMILARITY = 0.8
_PAIRS = ("calls", "names", "types")


@dataclass(frozen=True)
class NameMapping:
    """Each leads from the target to the golden dump. `names` are parts of scopes and weights."""

    calls: dict[str, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    types: dict[str, str] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()

    def renamed(self, path: str) -> str:
        dotted = f".{path.replace('/', '.')}."
        for old, new in self.names.items():
            dotted = dotted.replace(f".{old}.", f".{new}.").replace("..", ".")
        return dotted.strip(".")

    def ignores(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.ignore)


def read_mapping(path: Path) -> NameMapping:
    try:
        document = read_yaml(small_file(path))
        mapping = _mapping(document)
        for keys in document.repeated:
            raise FormatError(f"it has {keys[-1]!r} twice")
        return mapping
    except (OSError, FormatError) as error:
        raise FormatError(
            f"The mapping {path_text(path)} cannot be used: {reason(error)}."
        ) from None


def _mapping(document: YamlDocument) -> NameMapping:
    content, known = document.value or {}, (*_PAIRS, "ignore")
    if not isinstance(content, dict):
        raise FormatError(f"it must have some of the keys {', '.join(known)}")
    for key in (key for key in content if key not in known):
        # Only a misspelled key is quoted. Any other may belong to a private file.
        is_misspelled = difflib.get_close_matches(key[:100], known, cutoff=_MIN_SIMILARITY)
        shown = repr(key) if is_misspelled else f"the key in line {document.lines.get((key,), 1)}"
        raise FormatError(f"{shown} is none of {', '.join(known)}")
    pairs = {key: content.get(key) or {} for key in _PAIRS}
    for key, own in pairs.items():
        if not isinstance(own, dict) or not all(map(_is_name, own.values())):
            raise FormatError(f"{key} takes lines of the form 'target name: golden name'")
    patterns = content.get("ignore") or []
    if not isinstance(patterns, list) or not all(map(_is_name, patterns)):
        raise FormatError("ignore takes a list of names, which may have * in them")
    calls, names, types = ({str(a): str(b) for a, b in own.items()} for own in pairs.values())
    return NameMapping(calls, names, types, tuple(map(str, patterns)))


def _is_name(value: object) -> bool:
    return type(value) in (str, int)
