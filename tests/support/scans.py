"""Scanning bytes by the compiled path and by the protobuf path, to compare the two."""

import io

import numpy as np

from mindinsight.formats.event_scan import EventScan, compiled_scanner
from mindinsight.formats.records import RecordFile


def scanned(data, dialect, compiled, window=1 << 19):
    """Everything that a scan yields, independent of where its batches end."""
    scanner = compiled_scanner(dialect) if compiled else None
    assert compiled == (scanner is not None), "The package was built without its C scanner."
    scan = EventScan(RecordFile(io.BytesIO(data), len(data), window), dialect, 0, {}, scanner)
    series, problems, restarts, plugins = {}, [], [], {}
    for batch in scan.batches():
        for key, rows in zip(batch.keys, np.split(batch.rows, np.cumsum(batch.counts))):
            found = [(s, repr(t), repr(v), batch.start + o) for s, t, v, o in rows.tolist()]
            series.setdefault(key, []).extend(found)
        problems += batch.problems
        restarts += batch.restarts
        plugins = batch.plugins
    return series, problems, restarts, plugins, scan.offset, scan.open_problem
