"""The route for the hardware of the server's machine."""

from __future__ import annotations

import socket
from typing import Any

from marshmallow import Schema, fields

from mindinsight.monitor.history import Monitor
from mindinsight.server.routing import Route
from mindinsight.server.schemas import many, maybe


class Accelerator(Schema):
    kind = fields.String(required=True)
    index = fields.Integer(required=True)
    name = fields.String(required=True)
    utilization_percent, power_watts, temperature_celsius = (maybe(fields.Float) for _ in range(3))
    memory_used, memory_total = (maybe(fields.Integer) for _ in range(2))
    health = maybe(fields.String)


class Look(Schema):
    time = fields.Float(required=True)
    cpu_percent = fields.Float(required=True)
    core_percent = many(fields.Float())
    memory_used, memory_available, memory_total = (fields.Integer(required=True) for _ in range(3))
    disk_used, disk_total = (maybe(fields.Integer) for _ in range(2))
    disk_read_rate, disk_write_rate = (maybe(fields.Float) for _ in range(2))
    network_receive_rate, network_send_rate = (maybe(fields.Float) for _ in range(2))
    accelerators = many(Accelerator)
    problems = many(fields.String())


class HardwareQuery(Schema):
    since = fields.Float(
        load_default=0, metadata={"description": "The time of a look seen earlier."}
    )


class Hardware(Schema):
    host = fields.String(required=True)
    looks = many(Look)


def history(monitor: Monitor, since: float) -> dict[str, Any]:
    """The load in the last hour, or since the server started. Sizes are bytes."""
    looks = [
        {k: v for k, v in vars(look).items() if k != "cpu_times"} for look in monitor.since(since)
    ]
    return {"host": socket.gethostname(), "looks": looks}


ROUTES = (Route("GET", "/api/hardware", history, HardwareQuery, Hardware),)
