"""MindInsight: how is my training going, why is it slow, and why is it wrong?

Names are imported on first use, so a training script loads neither the server nor a framework
that it does not ask for.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from mindinsight.core.lazy import importer
from mindinsight.core.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from mindinsight.api.clusters import Job, open_job
    from mindinsight.api.comparing import Table
    from mindinsight.api.diagnosing import diagnose, dismiss, watch, write_report
    from mindinsight.api.frames import to_arrow, to_pandas
    from mindinsight.api.graphs import Graph, open_graph
    from mindinsight.api.profiles import Profile, open_profile, open_profiles, write_dlprof_reports
    from mindinsight.api.reading import Experiment, Run, open  # noqa: A004
    from mindinsight.api.showing import Dashboard, show
    from mindinsight.api.tools import hardware, tune
    from mindinsight.collect.capture_collector import CaptureCollector as CaptureCollector
    from mindinsight.collect.capturing import capture
    from mindinsight.collect.collector import SummaryCollector as SummaryCollector
    from mindinsight.collect.dump_config import dump_config
    from mindinsight.collect.lightning_collector import LightningCollector as LightningCollector
    from mindinsight.collect.profile_collector import ProfileCollector as ProfileCollector
    from mindinsight.collect.profiling import ProfileRecord, annotate_nvtx
    from mindinsight.collect.record import SummaryRecord
    from mindinsight.collect.transformers_collector import (
        TransformersCollector as TransformersCollector,
    )
    from mindinsight.collect.writer import SummaryWriter
    from mindinsight.core.diagnostics import Diagnostic
    from mindinsight.core.errors import (
        FilterError,
        FormatError,
        MindInsightError,
        NotFoundError,
        WriteError,
    )
    from mindinsight.core.findings import Finding
    from mindinsight.doctor.results import Diagnosis, Symptom
    from mindinsight.graph.reports import GraphDifference, GraphNode, GraphScope
    from mindinsight.landscape.summary_landscape import SummaryLandscape
    from mindinsight.lineage.groups import Group
    from mindinsight.lineage.importance import Importance
    from mindinsight.lineage.pipeline import Stage
    from mindinsight.lineage.studies import Study
    from mindinsight.model.annotation import Annotation
    from mindinsight.model.hardware import Accelerator, Hardware
    from mindinsight.model.series import Points
    from mindinsight.model.values import Histogram, Image, Statistics, Tensor
    from mindinsight.optimizer.hyper_config import HyperConfig
    from mindinsight.summary.bands import GroupCurve
    from mindinsight.summary.readers import Entry

_MODULES = {
    "Accelerator": "model.hardware",
    "Annotation": "model.annotation",
    "CaptureCollector": "collect.capture_collector",
    "Dashboard": "api.showing",
    "Diagnosis": "doctor.results",
    "Diagnostic": "core.diagnostics",
    "Entry": "summary.readers",
    "Experiment": "api.reading",
    "FilterError": "core.errors",
    "Finding": "core.findings",
    "FormatError": "core.errors",
    "Graph": "api.graphs",
    "GraphDifference": "graph.reports",
    "GraphNode": "graph.reports",
    "GraphScope": "graph.reports",
    "Group": "lineage.groups",
    "GroupCurve": "summary.bands",
    "Hardware": "model.hardware",
    "Histogram": "model.values",
    "HyperConfig": "optimizer.hyper_config",
    "Image": "model.values",
    "Importance": "lineage.importance",
    "Job": "api.clusters",
    "LightningCollector": "collect.lightning_collector",
    "MindInsightError": "core.errors",
    "NotFoundError": "core.errors",
    "Points": "model.series",
    "Profile": "api.profiles",
    "ProfileCollector": "collect.profile_collector",
    "ProfileRecord": "collect.profiling",
    "Run": "api.reading",
    "Stage": "lineage.pipeline",
    "Statistics": "model.values",
    "Study": "lineage.studies",
    "SummaryCollector": "collect.collector",
    "SummaryLandscape": "landscape.summary_landscape",
    "SummaryRecord": "collect.record",
    "SummaryWriter": "collect.writer",
    "Symptom": "doctor.results",
    "Table": "api.comparing",
    "Tensor": "model.values",
    "TransformersCollector": "collect.transformers_collector",
    "WriteError": "core.errors",
    "annotate_nvtx": "collect.profiling",
    "capture": "collect.capturing",
    "diagnose": "api.diagnosing",
    "dismiss": "api.diagnosing",
    "dump_config": "collect.dump_config",
    "hardware": "api.tools",
    "open": "api.reading",
    "open_graph": "api.graphs",
    "open_job": "api.clusters",
    "open_profile": "api.profiles",
    "open_profiles": "api.profiles",
    "show": "api.showing",
    "to_arrow": "api.frames",
    "to_pandas": "api.frames",
    "tune": "api.tools",
    "watch": "api.diagnosing",
    "write_dlprof_reports": "api.profiles",
    "write_report": "api.diagnosing",
}

# The collectors are left out, so that `import *` works without their frameworks.
__all__ = [
    "Accelerator",
    "Annotation",
    "Dashboard",
    "Diagnosis",
    "Diagnostic",
    "Entry",
    "Experiment",
    "FilterError",
    "Finding",
    "FormatError",
    "Graph",
    "GraphDifference",
    "GraphNode",
    "GraphScope",
    "Group",
    "GroupCurve",
    "Hardware",
    "Histogram",
    "HyperConfig",
    "Image",
    "Importance",
    "Job",
    "MindInsightError",
    "NotFoundError",
    "Points",
    "Profile",
    "ProfileRecord",
    "Run",
    "Stage",
    "Statistics",
    "Study",
    "SummaryLandscape",
    "SummaryRecord",
    "SummaryWriter",
    "Symptom",
    "Table",
    "Tensor",
    "WriteError",
    "__version__",
    "annotate_nvtx",
    "capture",
    "diagnose",
    "dismiss",
    "dump_config",
    "hardware",
    "open",
    "open_graph",
    "open_job",
    "open_profile",
    "open_profiles",
    "show",
    "to_arrow",
    "to_pandas",
    "tune",
    "watch",
    "write_dlprof_reports",
    "write_report",
]


__getattr__ = importer(__name__, _MODULES)


def __dir__() -> list[str]:
    return sorted({*__all__, *_MODULES})
