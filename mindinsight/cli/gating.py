"""The exit status of a check that found no fault, but did not cover everything."""

from __future__ import annotations

from collections.abc import Sequence

from mindinsight.cli.output import Failure


def fail_on_gaps(gaps: Sequence[str]) -> None:
    """Exit with 1 if there are any. Each is a sentence about what was not checked."""
    if gaps:
        raise Failure("The check cannot pass, since it did not cover everything:", 1, gaps)
