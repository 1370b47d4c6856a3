"""Finding the first layer at which a script differs from its source, as two dumps are compared."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from mindinsight.accuracy.comparison.library import compare
from mindinsight.accuracy.comparison.results import Divergence
from mindinsight.collect.dump_writer import DumpWriter
from mindinsight.converter.checking.processes import RunError, apart
from mindinsight.converter.checking.reference import tensors_of
from mindinsight.converter.models.source import Feeds, Source
from mindinsight.converter.operators.call import Layer
from mindinsight.converter.program.values import Value
from mindinsight.converter.script.blocks import Block, called
from mindinsight.converter.script.classes import Plan
from mindinsight.formats.dumps import own
from mindinsight.formats.dumps.figures import figures_of, pieces_of
from mindinsight.frameworks.mindspore_scripts import Seen, watch_script
from mindinsight.model import dump
from mindinsight.model.series import Array

SOURCE, CONVERTED = "source", "converted"


def locate(
    source: Source,
    plan: Plan,
    script: Path,
    checkpoints: Sequence[Path],
    feeds: Feeds,
    folder: Path,
) -> Divergence | None:
    """It leaves a dump of each in the folder."""
    known = {name for node in source.model.graph.node for name in node.output} | feeds.keys()
    calls = [*_calls(plan, plan.root, ""), ("", plan.name, plan.root.inputs, plan.root.outputs)]
    calls = [call for call in calls if all(one.name in known for one in (*call[2], *call[3]))]
    names = list({one.name for call in calls for one in (*call[2], *call[3])} - feeds.keys())
    [tensors] = tensors_of(source, [feeds], names)
    if isinstance(tensors, str):
        raise RunError(tensors)
    arrays = {**feeds, **dict(zip(names, tensors))}
    expected = [
        Seen(name, kind, [arrays[one.name] for one in given], [arrays[one.name] for one in made])
        for name, kind, given, made in calls
    ]
    _write(folder / SOURCE, expected)
    _write(folder / CONVERTED, apart(watch_script, script, checkpoints, list(feeds.values())))
    return compare(folder / CONVERTED, folder / SOURCE).first_divergence


def _calls(
    plan: Plan, block: Block, prefix: str
) -> Iterator[tuple[str, str, list[Value], list[Value]]]:
    """Each call of a cell that is a whole step, so that the source has its tensors."""
    for step in block.body:
        if (member := called(step)) is not None:
            name = prefix + plan.instances[block].places[member]
            if isinstance(member, Block):
                yield from _calls(plan, member, f"{name}.")
            kind = (
                member.maker.removeprefix("nn.")
                if isinstance(member, Layer)
                else plan.class_name(member)
            )
            yield name, kind, step.reads, step.outputs


def _write(folder: Path, seen: Sequence[Seen]) -> None:
    """An input that equals an earlier output is taken to have come from that."""
    writer = DumpWriter(folder, 0, overwrite=True, most_bytes=None)
    writer.begin_step()
    calls: dict[str, dump.Call] = {}
    givers: dict[object, tuple[str, int]] = {}
    places: dict[object, dump.Stored | None] = {}

    def value(slot: int, array: Array, giver: str | None) -> dump.Value:
        figures = figures_of(pieces_of(array))
        key = figures.checksum, array.shape
        if key not in places:
            offset = writer.add(1, array.tobytes())
            places[key] = None if offset is None else dump.Stored(own.tensors_name(1, 0), offset)
        result = dump.Value(
            slot, array.dtype.name, array.shape, figures, places[key], givers.get(key)
        )
        if giver is not None:
            givers.setdefault(key, (giver, slot))
        return result

    for one in seen:
        name = base = one.name or one.type
        while name in calls:
            name = f"{base}#{len(calls)}"
        inputs = [value(slot, array, None) for slot, array in enumerate(one.inputs)]
        outputs = [value(slot, array, name) for slot, array in enumerate(one.outputs)]
        scope = one.name.replace(".", "/")
        calls[name] = dump.Call(
            name, one.type, "forward", scope, one.lines, inputs, outputs, is_module=True
        )
    writer.end_step(dump.Frame(1, 0, list(calls.values())))
