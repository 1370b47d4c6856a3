"""The requests and answers of the routes about graphs."""

from __future__ import annotations

from typing import Any

from marshmallow import Schema, fields, validate

from mindinsight.graph.hierarchy import Form
from mindinsight.graph.operators import Family
from mindinsight.model.graph import Role
from mindinsight.server.schemas import Diagnostic, many, maybe

_MOST_OPEN = 5000


def _text(**options: Any) -> fields.String:
    return fields.String(required=True, **options)


def _whole(**options: Any) -> fields.Integer:
    return fields.Integer(required=True, **options)


def _counts() -> fields.Dict:
    return fields.Dict(keys=fields.String(), values=fields.Integer(), required=True)


def _item(description: str) -> fields.Integer:
    return fields.Integer(load_default=None, metadata={"description": description})


def _amount() -> fields.Raw:
    """Beyond 2^53, it is text."""
    kinds = [{"type": "integer"}, {"type": "string"}, {"type": "null"}]
    return fields.Raw(required=True, metadata={"oneOf": kinds})


class GraphChoice(Schema):
    run = _text()
    name = fields.String(load_default=None)
    function = fields.String(
        load_default=None, metadata={"description": "Empty for the main graph."}
    )


class GraphRequest(Schema):
    graph = fields.Nested(GraphChoice, required=True)


class PairRequest(Schema):
    old = fields.Nested(GraphChoice, required=True)
    new = fields.Nested(GraphChoice, required=True)


class SearchRequest(GraphRequest):
    query = _text(validate=validate.Length(max=1000))


class ItemRequest(GraphRequest):
    item = _whole()
    bookkeeping = fields.Boolean(load_default=False)


class OpenBoxes(Schema):
    open = fields.List(
        fields.Integer(), load_default=None, validate=validate.Length(max=_MOST_OPEN)
    )
    reveal = _item("Also open the boxes around this item.")
    around = _item("Show only the nodes within `hops` edges of this one.")
    hops = fields.Integer(load_default=2, validate=validate.Range(1, 20))


class PictureRequest(OpenBoxes, GraphRequest):
    bookkeeping = fields.Boolean(load_default=False)
    overlay = fields.String(load_default="")
    profile = fields.String(
        load_default="",
        metadata={"description": "For the overlay `time`. By default the last in the run."},
    )
    query = fields.String(load_default="", validate=validate.Length(max=1000))
    upstream = _item("Mark all that this item's data comes from.")
    downstream = _item("Mark all that this item's data goes into.")
    precision = fields.Boolean(load_default=False)
    against = fields.Nested(GraphChoice, load_default=None)
    is_old = fields.Boolean(load_default=False, metadata={"description": "`against` is the newer."})


class RunGraphs(Schema):
    run = _text()
    graphs = many(fields.String())


class GraphListing(Schema):
    runs = many(RunGraphs)


class GraphCosts(Schema):
    op_types = _counts()
    parameters = _amount()
    flops = _amount()
    unestimated = _whole()


class GraphSummary(GraphCosts):
    name = _text()
    format = _text()
    function = _text()
    functions = many(fields.String())
    node_count = _whole()
    edge_count = _whole()
    has_dynamic_shapes = fields.Boolean(required=True)


class ItemLabel(Schema):
    id = _whole()
    form = _text(validate=validate.OneOf([one.value for one in (*Role, *Form)]))
    name = _text()
    type = _text()
    family = _text(validate=validate.OneOf([one.value for one in Family]))
    weights = _text()


class GraphItem(ItemLabel):
    size = _whole()
    count = _whole()
    value = maybe(fields.Float)
    marks = _counts()


class GraphEdge(Schema):
    source = _whole(metadata={"description": "An item, or -1 for the box's border."})
    target = _whole()
    exit = maybe(fields.Integer)
    entry = maybe(fields.Integer)
    label = _text()
    is_control = fields.Boolean(required=True)


class GraphLevel(Schema):
    box = _whole()
    members = many(GraphItem)
    entries = _whole()
    exits = _whole()
    edges = many(GraphEdge)


class GraphPicture(Schema):
    summary = fields.Nested(GraphSummary, required=True)
    overlays = many(fields.String())
    diagnostics = many(Diagnostic)
    levels = many(GraphLevel, metadata={"description": "The root's, and then inner ones."})
    revealed = maybe(fields.Integer)
    left_out = _whole()


class GraphNode(Schema):
    number = _whole()
    name = _text()
    type = _text()
    role = _text()
    scope = _text()
    inputs = many(fields.Integer())
    shapes = many(fields.List(fields.Raw(allow_none=True), allow_none=True))
    dtypes = many(fields.String())
    attributes = fields.Dict(keys=fields.String(), required=True)
    source = many(fields.String())
    parameters = _amount()
    flops = _amount()


class NodeLink(Schema):
    number = _whole()
    name = _text()
    type = _text()
    role = _text()
    tensor = _text()
    value = maybe(fields.Raw)
    is_control = fields.Boolean(required=True)


class ItemDetails(ItemLabel, GraphCosts):
    place = maybe(fields.Integer)
    path = many(ItemLabel)
    size = _whole()
    node = fields.Nested(GraphNode, required=True, allow_none=True)
    inputs = many(NodeLink)
    users = many(NodeLink)
    user_count = _whole()


class GraphHits(Schema):
    count = _whole()
    hits = many(NodeLink)


class ReducedPrecision(Schema):
    node = fields.Nested(GraphNode, required=True)
    given = _text()
    computed = _text()
    casts = many(GraphNode)


class Precision(Schema):
    count = _whole()
    has_types = fields.Boolean(required=True)
    operators = many(ReducedPrecision)


class ChangedNode(Schema):
    old = fields.Nested(GraphNode, required=True)
    new = fields.Nested(GraphNode, required=True)
    changes = fields.Dict(
        keys=fields.String(), values=fields.List(fields.Raw(allow_none=True)), required=True
    )


class GraphDifference(Schema):
    added = many(GraphNode)
    removed = many(GraphNode)
    changed = many(ChangedNode)
    unchanged = _whole()
    counts = _counts()
