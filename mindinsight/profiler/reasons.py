"""Why a device idles."""

from enum import Enum


class Reason(str, Enum):
    INPUT = "input"
    """The host waits for a batch."""
    GARBAGE = "garbage"
    SYNC = "sync"
    """The host waited for the device, so nothing was launched ahead."""
    HOST = "host"
    """The host had not yet launched the next work."""
    QUEUED = "queued"
    """The work was launched in time. It waits for an event, or for the driver."""
    UNKNOWN = "unknown"
