"""A finished conversion, and its report."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mindinsight.converter.checking.verifying import Verification
from mindinsight.converter.script.steps import Unconverted
from mindinsight.core.text import counted, listed, path_text, terminal_text


@dataclass
class Conversion:
    """`operators` counts those that the script has, once patterns are put back together."""

    source: str
    script: Path
    checkpoints: list[Path]
    weight_map: Path
    report: Path
    inputs: list[str]
    operators: dict[str, int]
    unconverted: list[Unconverted]
    verification: Verification

    @property
    def is_complete(self) -> bool:
        """Every operator was converted, and the script was not found to differ."""
        return not self.unconverted and self.verification.verdict != "differs"

    def verdict(self) -> Iterator[str]:
        """Lines for the user."""
        for (operator, reason), count in Counter(
            (one.operator, one.reason) for one in self.unconverted
        ).items():
            places = [
                one.place
                for one in self.unconverted
                if (one.operator, one.reason) == (operator, reason)
            ]
            yield f"Not converted: {operator} × {count}, since {reason}. At {listed(places)}."
        checked = self.verification
        title = {"same": "Verified", "differs": "Differs", "unchecked": "Not verified"}[
            checked.verdict
        ]
        yield f"{title}: {checked.message}"
        if checked.dumps:
            yield (
                f"First layer that differs: {checked.first_layer or 'none'}. To see the two graphs:"
            )
            yield f"  mindinsight start --summary-base-dir {shlex.quote(path_text(checked.dumps))}"
            yield f"  http://127.0.0.1:8080/#{checked.link}"

    def write_report(self) -> None:
        total = sum(self.operators.values())
        trials = (
            (
                f"  {one.mode} mode, {' and '.join(map(str, one.shapes))}: "
                f"{one.failure or format(one.error, '.2g')}"
            )
            for one in self.verification.trials
        )
        lines = [
            f"{self.source} → {self.script.name}",
            f"Converted {total - len(self.unconverted):,} of {counted(total, 'operator')}.",
            *self.verdict(),
            *trials,
            "",
            "Inputs",
            *(f"  {one}" for one in self.inputs),
            "",
            "Operators",
            *(f"  {count:>6,}  {name}" for name, count in self.operators.items()),
            *["", "Not converted, each marked by unsupported() in the script"]
            * bool(self.unconverted),
            *(f"  {one.operator} at {one.place}: {one.reason}" for one in self.unconverted),
        ]
        self.report.write_text("".join(f"{terminal_text(line)}\n" for line in lines), "utf-8")
