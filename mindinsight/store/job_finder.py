"""Telling which profiles are the ranks of one job."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from pathlib import Path
from typing import NamedTuple

from mindinsight.core.text import natural_order, path_text
from mindinsight.store.profile_finder import FoundProfile

_NUMBERED = re.compile(r"(?:^|/)[^/]*\d(?:/[^/\d]*){0,2}$")
"""A folder such as `node1`, or `rank_0/profiler`."""


class FoundJob(NamedTuple):
    """Its name is its folder's. A folder's second profile of each rank makes the job `name@2`."""

    name: str
    profiles: list[FoundProfile]

    @property
    def size(self) -> int:
        return sum(one.size for one in self.profiles)


def jobs_of(profiles: Iterable[FoundProfile]) -> dict[str, FoundJob]:
    """Those in one folder, or in numbered folders beside each other that share no rank."""
    folders: dict[str, list[FoundProfile]] = defaultdict(list)
    for profile in profiles:
        if profile.source.known_rank is not None:
            root, mark, _ = profile.name.rpartition("#")
            is_shared = mark and profile.source.rank is not None
            folders[root if is_shared else posixpath.dirname(profile.name)].append(profile)
    while (merged := _merged(folders)).keys() != folders.keys():
        folders = merged
    jobs: dict[str, FoundJob] = {}
    for folder in sorted(folders, key=natural_order):
        rounds, seen = defaultdict(list), Counter[object]()
        for profile in folders[folder]:
            seen[profile.source.known_rank] += 1
            rounds[seen[profile.source.known_rank]].append(profile)
        for number, own in rounds.items():
            name = (folder or _base_name(own[0], folders)) + f"@{number}" * (number > 1)
            jobs |= {name: FoundJob(name, own)} if len(own) > 1 else {}
    return jobs


def _base_name(profile: FoundProfile, taken: Container[str]) -> str:
    depth = profile.name.count("/") + 2
    name = path_text("".join(Path(profile.source.root).parts[-depth:][:1])).strip("/")
    return name if name and name not in taken else "."


def _merged(folders: dict[str, list[FoundProfile]]) -> dict[str, list[FoundProfile]]:
    siblings = defaultdict(list)
    for folder in folders:
        if found := _NUMBERED.search(folder):
            siblings[folder[: found.start()]].append(folder)
    merged = dict(folders)
    for parent, names in siblings.items():
        ranks = [{one.source.known_rank for one in folders[name]} for name in names]
        if (
            len(names) > 1
            and parent not in folders
            and len(set().union(*ranks)) == sum(map(len, ranks))
        ):
            merged[parent] = [profile for name in names for profile in merged.pop(name)]
    return merged
