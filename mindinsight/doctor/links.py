"""The page's addresses of series."""

from __future__ import annotations

import json
from collections.abc import Sequence

from mindinsight.core.links import address


def _compact(texts: Sequence[str]) -> str:
    return json.dumps(list(texts), ensure_ascii=False, separators=(",", ":"))


def chart(runs: Sequence[str], tags: Sequence[str], is_log: bool = False) -> str:
    """Without tags, all of the runs' charts."""
    shown = {"full": _compact(tags)} if tags else {}
    return address("scalars", {"run": runs, **shown, **({"logy": 1} if is_log else {})})


def histogram(run: str, tag: str) -> str:
    return address("histograms", {"run": run, "histogram.full": _compact([run, tag])})
