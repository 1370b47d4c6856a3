"""How each format numbers the types of elements."""

from __future__ import annotations


def _numbered(names: str) -> dict[int, str]:
    """From 1 on."""
    return dict(enumerate(names.split(), 1))


MINDSPORE_NAMES = {
    **_numbered("bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64"),
    46: "bfloat16",
}
"""The types that a summary's tensor can have."""
MINDSPORE_NUMBERS = {name: number for number, name in MINDSPORE_NAMES.items()}

MINDSPORE_GRAPH_NAMES = {**MINDSPORE_NAMES, 43: "complex64", 44: "complex128", 48: "int4"}

_SHARED = (
    "float32 uint8 int8 uint16 int16 int32 int64 string bool float16 float64 uint32 uint64 "
    "complex64 complex128 bfloat16"
)
MINDIR_NAMES = _numbered(f"{_SHARED} float64 int4")
ONNX_NAMES = _numbered(
    f"{_SHARED} float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz uint4 int4 float4_e2m1"
)

TENSORFLOW_NAMES = _numbered(
    "float32 float64 int32 uint8 int16 int8 string complex64 int64 bool qint8 quint8 qint32 "
    "bfloat16 qint16 quint16 uint16 complex128 float16 resource variant uint32 uint64 "
    "float8_e5m2 float8_e4m3fn float8_e4m3fnuz float8_e4m3b11fnuz float8_e5m2fnuz int4 uint4"
)
TENSORFLOW_WORDS = {
    {"float32": "float", "float64": "double", "float16": "half"}.get(name, name).upper(): number
    for number, name in TENSORFLOW_NAMES.items()
}
"""As its text form spells them, after `DT_`."""
