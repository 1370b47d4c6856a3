"""Making a checkpoint fit its script again, after layers were renamed."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mindinsight.converter.checking.examples import read_arrays
from mindinsight.converter.checking.processes import RunError, apart
from mindinsight.converter.checking.verifying import error_of, tolerance_for
from mindinsight.converter.weights import checkpoints_beside, map_beside, renamed_map
from mindinsight.core.copies import create_like
from mindinsight.core.errors import InvalidValueError, NotFoundError
from mindinsight.core.files import expanded
from mindinsight.core.text import path_text
from mindinsight.formats.checkpoints.contents import Saved
from mindinsight.formats.checkpoints.mindspore import write_tensor
from mindinsight.formats.checkpoints.reading import saved_tensors
from mindinsight.frameworks.mindspore_scripts import parameter_shapes, run_script

Shapes = Mapping[str, tuple[int, ...]]


def fix_checkpoint(script: str | os.PathLike[str]) -> dict[str, str]:
    """Give the weights beside a script the names that it has now, and say which changed to what.

    It runs the script. Nothing is changed unless that then gives the outputs of its conversion.
    """
    if not (path := expanded(script).resolve()).is_file():
        raise NotFoundError(f"{path_text(script)} does not exist.")
    files = {file: saved_tensors(file) for file in checkpoints_beside(path)}
    if not files or not (sample := path.with_name(f"sample_of_{path.stem}.npz")).exists():
        raise NotFoundError(
            f"Beside {path.name} there must be {path.stem}.ckpt and sample_of_{path.stem}.npz, "
            "as a verified conversion leaves them."
        )
    old = {name: one.shape for tensors in files.values() for name, one in tensors.items()}
    arrays = read_arrays(sample)
    inputs, outputs = (
        [one for n, one in arrays.items() if n.startswith(side)] for side in ("in", "out")
    )
    try:
        for names in _pairings(old, apart(parameter_shapes, path)):
            [found] = apart(run_script, path, list(files), [inputs], ["PyNative"], names)[
                "PyNative"
            ]
            if isinstance(found, str):
                raise RunError(found)
            if error_of(found, outputs) <= tolerance_for(outputs):
                return _rename(path, files, {one: new for one, new in names.items() if one != new})
    except RunError as error:
        raise InvalidValueError(f"{path_text(script)} cannot be run: {error}.") from None
    raise InvalidValueError(
        f"No naming of the weights makes {path_text(script)} give what it gave. Rename layers "
        "without adding, removing or changing any, and keep the renamed ones in their order."
    )


def _pairings(old: Shapes, new: Shapes) -> Iterator[dict[str, str]]:
    """First the names that remain are kept. Then all go by their order, as if some were swapped."""
    tried = []
    for kept in (old.keys() & new.keys(), set()):
        names, free = {name: name for name in kept}, [name for name in new if name not in kept]
        for name in (name for name in old if name not in kept):
            alike = [one for one in free if new[one] == old[name]]
            # A layer's own names, such as gamma, do not change with its name.
            alike.sort(key=lambda one: one.rpartition(".")[2] != name.rpartition(".")[2])
            if alike:
                free.remove(names.setdefault(name, alike[0]))
        if len(names) == len(old) == len(new) and names not in tried:
            tried.append(names)
            yield names


def _rename(
    script: Path, files: Mapping[Path, dict[str, Saved]], names: dict[str, str]
) -> dict[str, str]:
    weight_map = renamed_map(script, names)
    drafts: Sequence[Path] = [
        one for one, tensors in files.items() if names.keys() & tensors.keys()
    ]
    for path in drafts:
        create_like(Path(f"{path}.new"), path)
        with open(path, "rb") as source, open(f"{path}.new", "wb") as target:
            for name, tensor in files[path].items():
                write_tensor(target, names.get(name, name), tensor.read(source))
    for path in drafts:
        os.replace(f"{path}.new", path)
    if weight_map:
        map_beside(script).write_text(weight_map)
    return names
