"""Each reader, with the analyses behind it, as a function from a path to plain data.

This imports no framework, so that fuzzers and capped processes start quickly.
"""

from contextlib import suppress

import numpy as np

import mindinsight as mi
from mindinsight.accuracy import open_gradients, open_operator_report
from mindinsight.accuracy.comparison.mapping import read_mapping
from mindinsight.accuracy.diff.sides import file_side
from mindinsight.debugger import DumpAnalyzer
from mindinsight.tuner.config import read_config
from mindinsight.vulkan import Capture


def _messages(owner):
    return [one.message for one in owner.diagnostics]


def runs(folder):
    experiment, found = mi.open(folder), []
    for run in experiment.runs.values():
        found += [run.hyperparameters, _messages(run)]
        found += [run.scalars(tag).value.tolist() for tag in run.tags("scalar")]
        for kind in ("histogram", "image", "tensor", "text"):
            found += [len(list(getattr(run, f"{kind}s")(tag))) for tag in run.tags(kind)]
    return found, [study.trials for study in experiment.studies]


def _memory(profile):
    with suppress(mi.NotFoundError):
        return profile.memory()


def profiles(folder):
    return [
        (
            (one.steps(), one.operators("shape"), one.operators("type"), one.kernels()),
            (one.modules(), _memory(one), one.input_pipeline(), one.findings(), _messages(one)),
        )
        for one in mi.open_profiles(folder)
    ]


def dump(folder):
    analyzer = DumpAnalyzer(folder)
    tensors = [
        (one.node.name, one.iteration, one.slot) for one in analyzer.select_tensors(".", True)
    ]
    return tensors, [one.message for one in analyzer.findings()], _messages(analyzer)


def gradients(folder):
    found = open_gradients(folder)
    return found.table, _messages(found)


def graph(path):
    found = mi.open_graph(path)
    return found.nodes, found.scopes(), _messages(found)


def side(path):
    """A log, a file of settings or packages, or a checkpoint."""
    found = file_side(path.name, path, None, None)
    curves = {tag: np.array(found.curve(tag)[:2]).tolist() for tag in found.tags}
    shapes = {name: one.shape for name, one in (found.tensors or {}).items()}
    return curves, found.settings, found.packages, shapes, _messages(found)


def explanations(folder):
    logs = [run.explanations() for run in mi.open(folder).runs.values()]
    return [(log.overview, log.samples(log.select(order="confidence"))) for log in logs]


def shaders(folder):
    capture = Capture(folder)
    details = [capture.shader(one.id) for one in capture.summary.shaders]
    return details, [capture.heat_map(m.name).shape for one in details for m in one.maps]


def operators(path):
    report = open_operator_report(path)
    return report.calls, report.findings, _messages(report)


def study(path):
    config = read_config(path)
    return config.command, config.target, config.space


def mapping(path):
    return read_mapping(path)


def _only_file(read):
    return lambda folder: read(next(folder.iterdir()))


READERS = {
    **{read.__name__: read for read in (runs, profiles, dump, gradients, explanations, shaders)},
    **{read.__name__: _only_file(read) for read in (graph, side, operators, study, mapping)},
}


def read(folder):
    """A sample is a folder that is named `READER/SAMPLE`."""
    return READERS[folder.parent.name](folder)
