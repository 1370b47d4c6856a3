"""What findings about gradients share."""

from __future__ import annotations

from mindinsight.core.links import tab_link


def link(run: str, **settings: object) -> str:
    """The page's address of a map."""
    return tab_link("accuracy", view="gradients", run=run, **settings)
