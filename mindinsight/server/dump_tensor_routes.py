"""Routes about one tensor of a dump."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Optional

import numpy as np
from flask import Response
from marshmallow import fields, validate

from mindinsight.core.text import file_stem
from mindinsight.debugger import inspecting, overflows
from mindinsight.debugger.dump import Dump
from mindinsight.debugger.library import Dumps
from mindinsight.debugger.results import TensorFacts
from mindinsight.debugger.sessions import Sessions
from mindinsight.model.dump import Figures, Frame, Side, Value
from mindinsight.model.series import Array
from mindinsight.server.dump_routes import CallQuery, review_of
from mindinsight.server.media_routes import SliceQuery, TensorSlice, slice_answer
from mindinsight.server.result_schemas import schema_of
from mindinsight.server.routing import Route
from mindinsight.server.schemas import whole
from mindinsight.server.tensor_csv import CsvSliceQuery, csv_indices, tensor_csv
from mindinsight.summary import slices

# A slice is held in float64, with its finite elements and those of the step before.
_BYTES_AN_ELEMENT = 32


class DumpTensorQuery(CallQuery):
    side = fields.String(required=True, validate=validate.OneOf(("input", "output")))
    slot = whole(required=True)


class DumpDifferenceQuery(DumpTensorQuery):
    difference = fields.Boolean(
        load_default=False, metadata={"description": "Less the same tensor in the step before."}
    )


class DumpSliceQuery(SliceQuery, DumpDifferenceQuery):
    pass


class DumpCsvQuery(CsvSliceQuery, DumpDifferenceQuery):
    pass


@dataclass
class TensorStep:
    step: int
    tensor: TensorFacts


@dataclass
class TensorSurvey:
    """`edges` and `counts` are a histogram of the finite elements."""

    edges: list[float]
    counts: list[int]
    first_non_finite: Optional[list[int]]
    steps: list[TensorStep]


class _Found(NamedTuple):
    dump: Dump
    frame: Frame
    value: Value


def _found(
    dumps: Dumps,
    sessions: Sessions,
    name: str,
    step: int,
    rank: int,
    call: str,
    side: Side,
    slot: int,
) -> _Found:
    dump = review_of(dumps, sessions, name).dump
    frame = dump.frame(step, rank)
    return _Found(dump, frame, inspecting.tensor_in(frame, call, side, slot))


def _plain(array: Array) -> Array:
    """In a type that all of NumPy knows. No value changes."""
    return array.astype(np.float32) if array.dtype.name.startswith(("bfloat", "float8")) else array


def dump_slice(
    dumps: Dumps, sessions: Sessions, overview: bool, difference: bool, **chosen: Any
) -> dict[str, Any]:
    """A slice of a tensor, or of its difference from the step before. Complex is by magnitude."""
    wanted = chosen.pop("slice")
    dump, frame, value = found = _found(dumps, sessions, **chosen)
    array = dump.array(frame, value)
    old = _earlier(found, chosen) if difference else None
    return sliced(dump, value, array, wanted, overview, less=old)


def dump_csv(dumps: Dumps, sessions: Sessions, difference: bool, **chosen: Any) -> Response:
    """Every element of a tensor or a slice, or of its difference from the step before, as CSV."""
    wanted = chosen.pop("slice")
    dump, frame, value = found = _found(dumps, sessions, **chosen)
    array = dump.array(frame, value)
    old = _earlier(found, chosen) if difference else None
    indices = csv_indices(wanted, array.shape)
    return tensor_csv(_part(dump, array, indices, less=old), indices, array.shape)


def _earlier(found: _Found, chosen: dict[str, Any]) -> Array:
    place = chosen["call"], chosen["side"], found.value.slot
    return inspecting.earlier_array(found.dump, found.frame, *place)


def _part(
    dump: Dump, array: Array, indices: tuple[slices.Index, ...], less: Optional[Array]
) -> Array:
    part = np.asarray(array[indices])
    dump.check_room(part.size * _BYTES_AN_ELEMENT)
    part = _plain(part)
    if less is None:
        return part
    other = _plain(np.asarray(less[indices]))
    wide = np.result_type(part, other, np.float64)
    with np.errstate(all="ignore"):
        return np.asarray(part.astype(wide) - other.astype(wide))


def sliced(
    dump: Dump,
    value: Value,
    array: Array,
    wanted: Optional[str],
    overview: bool,
    less: Optional[Array],
) -> dict[str, Any]:
    """`less` is subtracted from the value's `array`, and has its shape."""
    text, indices = slices.chosen(wanted, array.shape)
    part = _part(dump, array, indices, less)
    part = np.asarray(np.abs(part)) if part.dtype.kind == "c" else part
    own = value.figures or Figures()
    names = "nan", "positive_infinity", "negative_infinity", "min", "max", "mean"
    return {
        **slice_answer(part, indices, array.shape, overview),
        "dtype": value.dtype if less is None else part.dtype.name,
        "slice": text,
        "figures": {"count": value.size, **{name: getattr(own, name) for name in names}},
    }


def survey(dumps: Dumps, sessions: Sessions, **chosen: Any) -> TensorSurvey:
    """A tensor's histogram, its first non-finite element, and its figures in all steps."""
    found = _found(dumps, sessions, **chosen)
    side, place = chosen["side"], (chosen["rank"], chosen["call"], chosen["side"], chosen["slot"])
    history = inspecting.history(found.dump, *place)
    steps = [TensorStep(step, overflows.tensor_facts(side, value)) for step, value in history]
    return TensorSurvey(
        *inspecting.histogram(*found), inspecting.first_non_finite_element(*found), steps
    )


def download(dumps: Dumps, sessions: Sessions, **chosen: Any) -> Response:
    """A tensor as a .npy file. bfloat16 and float8 become float32."""
    dump, frame, value = _found(dumps, sessions, **chosen)
    array, header = dump.array(frame, value), io.BytesIO()
    code = _plain(np.empty(0, array.dtype)).dtype.str
    np.lib.format.write_array_header_2_0(  # type: ignore[no-untyped-call, unused-ignore]
        header, {"descr": code, "fortran_order": False, "shape": value.shape}
    )

    def parts() -> Iterator[bytes]:
        yield header.getvalue()
        yield from (_plain(piece).tobytes() for piece in dump.pieces(frame, value))

    name = file_stem("{call}.{side}.{slot}.step{step}".format(**chosen).replace("/", "_"))
    headers = {"Content-Disposition": f'attachment; filename="{name}.npy"'}
    return Response(parts(), mimetype="application/octet-stream", headers=headers)


ROUTES = (
    Route("GET", "/api/dump/tensor", dump_slice, DumpSliceQuery, TensorSlice),
    Route("GET", "/api/dump/tensor/survey", survey, DumpTensorQuery, schema_of(TensorSurvey)),
    Route("GET", "/api/dump/tensor.csv", dump_csv, DumpCsvQuery, "text/csv"),
    Route("GET", "/api/dump/tensor.npy", download, DumpTensorQuery, "application/octet-stream"),
)
