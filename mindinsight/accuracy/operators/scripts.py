"""A script that repeats one call. It needs only NumPy and the framework."""

from __future__ import annotations

import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from mindinsight.accuracy.floats import converted, is_float
from mindinsight.accuracy.operators.cases import Case, Setup
from mindinsight.accuracy.operators.replaying import Reference
from mindinsight.accuracy.operators.verdicts import limits_of
from mindinsight.formats.dumps.arrays import numpy_type
from mindinsight.frameworks.operators import runner_of
from mindinsight.model.arguments import decoded

_SCRIPT = '''\
"""Repeats one call, and compares its results with those in {reference} on a CPU.

Usage: python THIS_FILE [DEVICE]. It exits with 1 if any is too far off.
"""

import sys
from pathlib import Path

import numpy as np

CALL = {name!a}  # Step {step}, rank {rank}, with {inputs} inputs.
DEVICE = sys.argv[1] if sys.argv[1:] else {device!a}
LIMITS = {limits!a}
data = np.load(Path(__file__).with_suffix(".npz"))

{definitions}

def error(ours, exact):
    if ours.shape != exact.shape or (np.isfinite(ours) != np.isfinite(exact)).any():
        return np.inf
    ours, exact = ours[np.isfinite(exact)], exact[np.isfinite(exact)]
    if not (ours - exact).any():
        return 0
    norm = np.linalg.norm
    return max(norm(ours - exact, p) / max(norm(ours, p), norm(exact, p)) for p in (2, np.inf))


found = results({args!a}, {kwargs!a})
errors = {{name: error(found[name], data[name]) for name in found if name in LIMITS}}
print(CALL, "on", DEVICE)
for name, value in errors.items():
    print(f"{{name}}: relative error {{value:.3g}}", "(too large)" * int(value > LIMITS[name]))
sys.exit(int(any(value > LIMITS[name] for name, value in errors.items())))
'''


class _Code(str):
    """Source that we wrote. All that a dump holds goes through `ascii`, and so stays data."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def write_script(case: Case, setup: Setup, device: str, folder: Path) -> Path:
    """Its arrays go into a file beside it."""
    invocation, reference = setup.invocation, Reference(setup)

    def tensor(slot: int, is_variable: bool) -> _Code:
        own = setup.inputs[slot]
        is_variable = is_variable and is_float(own) and bool(setup.gradients)
        return _Code(f"tensor({slot}, {own.dtype.name!a}, {is_variable})")

    def code(plain: Any) -> Any:
        return decoded(
            plain, tensor, lambda n: _Code(f"dtype({n!a})"), lambda n: _Code(f"float('{n}')")
        )

    attributes = {key: code(one) for key, one in (invocation.attributes or {}).items()}
    types = [*setup.floats, *(numpy_type(one.dtype) for one in case.call.outputs if one.is_float)]
    limit = max((limits_of(one)[0] for one in types), default=0)
    source = _SCRIPT.format(
        reference=reference.dtype,
        name=case.call.name,
        step=case.step,
        rank=case.rank,
        inputs="its real" if case.is_real("forward") else "generated",
        device=device,
        limits={
            f"{key[0]} {key[1]}": float(f"{max(limit, reference.excused(key)):.2g}")
            for key in reference.results
        },
        definitions=runner_of(invocation.framework).script(invocation.function, ascii(attributes)),
        args=[code(one) for one in invocation.args],
        kwargs={key: code(one) for key, one in invocation.kwargs.items()},
    )
    given = {f"input {slot}": one for slot, one in enumerate(setup.inputs)}
    given.update((f"gradient {slot}", one) for slot, one in setup.gradients.items())
    # NumPy's files cannot hold the narrow floats.
    arrays = {
        k: converted(one, np.float32) if one.itemsize < 4 else one for k, one in given.items()
    }
    for (direction, slot), exact in reference.results.items():
        arrays[f"{direction} {slot}"] = exact.astype(np.float64)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{_stem(case)}.py"
    np.savez(path.with_suffix(".npz"), **arrays)
    path.write_text(source)
    return path


def _stem(case: Case) -> str:
    name = case.call.name
    plain = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[-100:]
    return f"step{case.step}_rank{case.rank}_{plain}_{zlib.crc32(ascii(name).encode()) >> 16:04x}"
