"""Routes for the curves of groups of runs."""

from __future__ import annotations

from typing import Any

from flask import Response
from marshmallow import Schema, fields, validate

from mindinsight.server.result_schemas import schema_of
from mindinsight.server.routing import Route, while_awaited
from mindinsight.server.scalar_routes import ChartView
from mindinsight.server.schemas import many
from mindinsight.store.store import Store
from mindinsight.summary import bands
from mindinsight.summary.charts import View


class Members(Schema):
    name = fields.String(required=True)
    runs = many(fields.String())


class GroupsRequest(ChartView):
    groups = many(Members)
    tags = many(fields.String())


class BandStyle(Schema):
    middle = fields.String(load_default="mean", validate=validate.OneOf(["mean", "median"]))
    band = fields.Enum(bands.Band, by_value=True, load_default=bands.Band.STD)


class BandsRequest(GroupsRequest, BandStyle):
    pass


class Bands(Schema):
    bands = many(schema_of(bands.GroupBand))


def chart(
    store: Store,
    groups: list[dict[str, Any]],
    tags: list[str],
    middle: str,
    band: bands.Band,
    **view: Any,
) -> dict[str, Any]:
    """For each group and tag a middle line with a band, and how many runs each place stands on."""
    shown, found = View(**view), []
    for group in groups:
        for tag in tags:
            runs = while_awaited(store.prefer(group["runs"]))
            found.append(
                bands.group_band(group["name"], runs, tag, shown, middle == "median", band)
            )
    return {"bands": list(filter(None, found))}


def download(store: Store, groups: list[dict[str, Any]], tags: list[str], **view: Any) -> Response:
    """The groups' figures at every place, as CSV, like `mindinsight groups --tag`."""
    members = {group["name"]: store.prefer(group["runs"]) for group in groups}
    lines = bands.groups_csv(bands.group_curves(members, tags, View(**view)))
    return Response(lines, mimetype="text/csv")


ROUTES = (
    Route("POST", "/api/scalars/bands", chart, BandsRequest, Bands),
    Route("POST", "/api/scalars/bands/export", download, GroupsRequest, "text/csv"),
)
